/* TimeTrace_printTo() beside the printf baseline. */
#include <pthread.h>
#include <stdlib.h>

#include "support/measure.h"
#include "timetrace.h"

enum { EVENTS = 1 << 20, MOST_THREADS = 128 };

static unsigned thread_count;
static uint64_t origin;

/* The stamps make the threads take turns at random, which is the most work for the merge. */
static void *record_share(void *index) {
    uint64_t seed = (uintptr_t)index + 1;
    for (unsigned i = 0; i < EVENTS / thread_count; i++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        TimeTrace_recordAt(origin + (uint64_t)i * 50 * thread_count + (seed >> 33) % (50 * thread_count),
                           BASELINE_FORMAT, i, i % 4096);
    }
    return NULL;
}

static double print_all(void *sink) {
    double start = measure_now_ns();
    if (TimeTrace_printTo(sink)) {
        fprintf(stderr, "bench: %s\n", TimeTrace_errorMessage());
        exit(1);
    }
    return (measure_now_ns() - start) / EVENTS;
}

static void measure(const char *name, unsigned threads, double target, FILE *sink) {
    TimeTrace_reset();
    thread_count = threads;
    origin = TimeTraceClock_now();
    for (uintptr_t i = 0; i < threads; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, record_share, (void *)i) || pthread_join(thread, NULL))
            exit(1);
    }
    struct contender contenders[] = {{.run = measure_printf_baseline}, {.run = print_all, .context = sink}};
    measure_interleaved(contenders, 2, 11);
    report_row(name, measure_speed_up(&contenders[0], &contenders[1]), "x printf", AT_LEAST, target,
               "%.1f ns an event; the baseline at its fastest %.0f", contenders[1].cost, contenders[0].least);
}

int main(void) {
    FILE *sink = fopen("/dev/null", "we");
    if (!sink || TimeTrace_set("ring", "32M"))
        return 1;
    report_heading("Printing");
    measure("print, 1 thread", 1, 12, sink);
    measure("print, 128 threads", MOST_THREADS, 6, sink);
    return fclose(sink);
}
