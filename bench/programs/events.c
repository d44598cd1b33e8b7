/* The cost of an event beside a bare clock read. Built against each library: `events LABEL [all]`. */
#include <pthread.h>
#include <stdbool.h>
#include <time.h>

#include <timetrace.h>
#include <timetrace/cpu.h>

#include "programs/event_loops.h"

TIMED_LOOP(no_ints, TimeTrace_record("nothing"))
TIMED_LOOP(four_ints, TimeTrace_record("%u %u %u %u", i, i + 1, i + 2, i + 3))
TIMED_LOOP(one_string, TimeTrace_record("%s", "sixteen letters."))
TIMED_LOOP(scope, TimeTrace_scope("scope"))
TIMED_LOOP(request, TimeTrace_request(i, "request"))
TIMED_LOOP(request_with_int, TimeTrace_request(i, "request of %u bytes", i))
TIMED_LOOP(begin_and_end, TimeTrace_beginRequest(i, "request"); TimeTrace_endRequest(i))
TIMED_LOOP(kernel_clock, struct timespec now; clock_gettime(CLOCK_MONOTONIC, &now))
TIMED_LOOP(not_kept, static uint64_t from; from = i % 1024 ? from : TimeTraceClock_now();
           TimeTrace_keepIfSlow(from))

struct row {
    const char *name;
    double (*run)(void *context);
    double target; /* clock reads, or 0 for none */
};

#define MEASURE(rows, label) measure_rows(rows, sizeof(rows) / sizeof *(rows), label)

static void measure_rows(const struct row *rows, size_t count, const char *label) {
    struct contender contenders[16] = {{.run = bare_clock}};
    for (size_t i = 0; i < count; i++)
        contenders[1 + i].run = rows[i].run;
    measure_interleaved(contenders, 1 + count, LOOP_ROUNDS);
    for (size_t i = 0; i < count; i++) {
        char name[80];
        snprintf(name, sizeof name, "%s, %s", rows[i].name, label);
        report_row(name, contenders[1 + i].ratio, "x clock read", rows[i].target ? AT_MOST : NO_TARGET,
                   measure_clock_target(rows[i].target), "%.2f ns", contenders[1 + i].cost);
    }
}

static const struct row events[] = {{"event, 0 ints", no_ints, 1.05}, {"event, 4 ints", four_ints, 1.05}};

static const struct row kinds[] = {{"4,000 sites in turn", many_sites, 1.08},
                                   {"event, a 16-byte string", one_string, 1.5},
                                   {"request, with its keeping", request, 2.2}};

static const struct row others[] = {{"clock_gettime", kernel_clock, 0},
                                    {"TIMETRACE_INLINE, 0 ints", inline_no_ints, 0},
                                    {"TIMETRACE_INLINE, 4 ints", inline_four_ints, 0},
                                    {"scope", scope, 0},
                                    {"request, 1 int", request_with_int, 0},
                                    {"beginRequest and endRequest", begin_and_end, 0},
                                    {"keepIfSlow, not kept", not_kept, 0}};

static bool stopping;

static void *record_alongside(void *unused) {
    TimeTraceCpu_claimCore();
    while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED))
        four_ints(NULL);
    return unused;
}

int main(int argc, char **argv) {
    const char *library = argc > 1 ? argv[1] : "";
    char label[48];
    TimeTraceCpuSet allowed;
    pthread_t other;
    TimeTraceCpu_allowed(&allowed);
    TimeTraceCpu_claimCore();
    TimeTrace_nameThread("bench");
    snprintf(label, sizeof label, "1 thread, %s", library);
    MEASURE(events, label);
    MEASURE(kinds, library);
    if (argc > 2) {
        struct contender clock = {.run = bare_clock};
        measure_interleaved(&clock, 1, LOOP_ROUNDS);
        report_row("bare clock read", clock.cost, "ns", NO_TARGET, 0, " ");
        for (int i = 0; i < 8; i++)
            TimeTrace_keepIfSlow(TimeTraceClock_now() - TimeTraceClock_fromSeconds(1));
        MEASURE(others, library);
    }
    if (TimeTraceCpuSet_count(&allowed) < 2 || pthread_create(&other, NULL, record_alongside, NULL)) {
        report_skipped("event, 2 threads", "there is one CPU");
        return 0;
    }
    snprintf(label, sizeof label, "2 threads, %s", library);
    MEASURE(events, label);
    __atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
    pthread_join(other, NULL);
    return 0;
}
