/* `timetrace run --stream` on this program, which then records at a steady rate. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <timetrace.h>
#include <unistd.h>

#include "import/blocks.h"
#include "read/cursor.h"
#include "support/measure.h"

enum { EVENTS = 10000000, BURST = 100 };

static double cpu_ns(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return 1e9 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e3 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/* The last event carries this process's own CPU time, so that the rest is known to be timetrace's. */
static int produce(double millions_a_second) {
    TimeTrace_record("start");
    double start = measure_now_ns();
    for (unsigned i = 0; i < EVENTS; i++) {
        while (i % BURST == 0 && measure_now_ns() - start < i * 1e3 / millions_a_second)
            continue;
        TimeTrace_record("request %u: %u %u %u", i, i + 1, i + 2, i + 3);
    }
    TimeTrace_record("%.0f", cpu_ns(RUSAGE_SELF));
    return 0;
}

struct outcome {
    double kept, elapsed_ns, drain_ns;
    long peak_kib;
};

static _Noreturn void fail(void) {
    fprintf(stderr, "bench: %s\n", TimeTrace_errorMessage());
    exit(1);
}

static void read_trace(const char *path, struct outcome *outcome) {
    struct tt_trace *trace = tt_trace_create();
    struct tt_cursor *cursor = NULL;
    struct tt_output message;
    if (!trace || tt_output_open_memory(&message) ||
        tt_import_add_blocks(trace, open(path, O_RDONLY), path) || !(cursor = tt_cursor_create(trace)) ||
        tt_cursor_start(cursor, 0))
        fail();
    for (const struct tt_event *event; (event = tt_cursor_next(cursor));) {
        outcome->kept += event->site->format[0] == 'r';
        if (event->site->format[0] == '%') {
            tt_event_message(event, &message);
            outcome->drain_ns -= strtod(tt_output_text(&message), NULL);
            outcome->elapsed_ns = (double)event->time / TT_TIME_PER_NS;
        }
    }
    tt_output_close(&message);
    tt_cursor_close(cursor);
    tt_trace_close(trace);
}

static struct outcome stream(char *self, char *rate) {
    char *path = measure_built("bench/stream.ttrace");
    char *command[] = {measure_built("timetrace"), "run", "--stream", "-o", path, self, rate, NULL};
    struct outcome outcome = {.drain_ns = -cpu_ns(RUSAGE_CHILDREN)};
    measure_command(command, &outcome.peak_kib);
    outcome.drain_ns += cpu_ns(RUSAGE_CHILDREN);
    read_trace(path, &outcome);
    unlink(path);
    return outcome;
}

int main(int argc, char **argv) {
    if (argc > 1)
        return produce(strtod(argv[1], NULL));
    struct outcome paced = stream(argv[0], "5"), fastest = stream(argv[0], "1e9");
    report_heading("Streaming to a file: one thread, 4 ints an event, the ring that --stream picks");
    report_row("events lost at 5 M/s", EVENTS - paced.kept, "events", AT_MOST, 0, "of %d, at %.2f M/s",
               EVENTS, EVENTS * 1e3 / paced.elapsed_ns);
    report_row("timetrace's CPU at 5 M/s", 100 * paced.drain_ns / paced.elapsed_ns, "% of a core", NO_TARGET,
               0, "%.1f ns an event, %ld MiB at most with the ring", paced.drain_ns / paced.kept,
               paced.peak_kib >> 10);
    report_row("streamed from a thread at full speed", fastest.kept * 1e3 / fastest.elapsed_ns, "M events/s",
               NO_TARGET, 0, "%.1f%% of those recorded", 100 * fastest.kept / EVENTS);
    return 0;
}
