/* The public calls that open, write, wait or need much stack, each in a small function that cleans up after
 * itself. Failures are ignored, since the scenarios cause them on purpose. */
#ifndef TESTS_EVERY_CALL_H
#define TESTS_EVERY_CALL_H

#include <pthread.h>

#include "PerfUtils/StatsMinimal.h"
#include "PerfUtils/timetrace_wrapper.h"
#include "timetrace.h"
#include "timetrace/bench.h"
#include "timetrace/counters.h"
#include "timetrace/cpu.h"
#include "timetrace/stats.h"

static void call_record(void) {
    uint64_t start = TimeTraceClock_now();
    TimeTrace_scope("%s of %.30f and %g", "text", 1e300, 0.1);
    TimeTrace_value("value", 1.5);
    TimeTrace_nameThread("caller");
    TimeTrace_keepIfSlow(start);
    TimeTraceClock_toNanoseconds(1);
}

static void call_set(void) {
    TimeTrace_set("live", "%q{UNSET_VARIABLE}/no/folder");
    TimeTrace_set("counters", "ipc,page-faults,cpu/event=1/");
    TimeTrace_set("counters", "@/dev/null");
}

/* It loads libpfm4, if that is installed. */
static void call_vendor_name(void) {
    TimeTrace_set("counters", "no-such-event");
}

static void call_print(void) {
    call_record();
    TimeTrace_print();
}

static void call_print_unbuffered(void) {
    call_record();
    TimeTrace_printTo(stderr);
}

static void call_save(void) {
    call_record();
    TimeTrace_save("saved.ttrace");
    TimeTrace_save("no/folder.ttrace");
}

static void close_counters(void *counters) {
    TimeTraceCounters_close(counters);
}

static void count_and_report(TimeTraceCounters *counters) {
    uint64_t count;
    {
        TimeTraceCounters_scope(counters, TimeTraceCounters_trace, NULL);
        TimeTraceCounters_addOperations(counters, 3);
    }
    TimeTraceCounters_read(counters, "no-such-label", TIMETRACE_COUNTERS_NET, &count);
    TimeTraceCounters_report(counters, stdout, TIMETRACE_COUNTERS_NET);
    TimeTraceCounters_report(counters, stdout, TIMETRACE_COUNTERS_JSON);
}

static void call_counters(void) {
    TimeTraceCounters *counters;
    TimeTraceCounters_open(&counters, "ipc,software");
    pthread_cleanup_push(close_counters, counters);
    count_and_report(counters);
    pthread_cleanup_pop(true);
}

static void call_cpu(void) {
    static TimeTraceCpuSet cpus, mask;
    TimeTraceCpu_save(&mask);
    TimeTraceCpu_allowed(&cpus);
    TimeTraceCpu_isolated(&cpus);
    TimeTraceCpu_siblings(0, &cpus);
    TimeTraceCpu_node(0);
    TimeTraceCpu_pinList("0-8000");
    TimeTraceCpu_pin(8000);
    TimeTraceCpu_releaseCore(TimeTraceCpu_claimCore());
    TimeTraceCpu_restore(&mask);
}

static void yield_to_cancellation(void *unused) {
    (void)unused;
    pthread_testcancel();
}

static void run_bench(char *option, char *value) {
    char *words[] = {"bench", "--trials=3", "--warmup=1", "--batch=1", "--counters=software", option, value};
    TimeTraceBench *bench;
    TimeTraceBench_create(&bench, sizeof words / sizeof *words, words);
    TimeTraceBench_add(bench, "one", yield_to_cancellation, NULL);
    TimeTraceBench_add(bench, "other", yield_to_cancellation, NULL);
    TimeTraceBench_finish(bench);
}

static void call_bench(void) {
    run_bench("--format", "json");
    run_bench("--format", "csv");
    run_bench("--cpu", "0");
    run_bench("--cpu", "8000");
    run_bench("--help", "");
}

static void call_stats(void) {
    TimeTraceStats *stats;
    TimeTraceStats_create(&stats);
    for (int i = 0; i < 10000; i++)
        TimeTraceStats_add(stats, i * 7919 % 10007);
    TimeTraceStats_percentile(stats, 0.99);
    TimeTraceStats_destroy(stats);
}

static void call_perfutils_print(void) {
    timetrace_record("one %u", 1);
    timetrace_set_output_filename(NULL);
    timetrace_print();
}

static void call_perfutils_file(void) {
    timetrace_set_output_filename("perfutils.txt");
    timetrace_print();
    timetrace_set_output_filename("no/folder.txt");
    timetrace_print();
}

static void call_perfutils_statistics(void) {
    static uint64_t data[] = {3, 1, 2};
    printStatistics(computeStatistics(data, 3), "label");
}

static void call_perfutils_values(void) {
    static const uint64_t data[] = {3, 1, 2};
    tt_perfutils_histogram(data, 3, 0, 4, 1);
    tt_perfutils_save_values("values", "name", data, 3);
    tt_perfutils_save_values("/dev/null", "name", data, 3);
}

#define CALL(name) \
    { #name, call_##name }

static const struct call {
    const char *name;
    void (*run)(void);
} calls[] = {CALL(set),
             CALL(vendor_name),
             CALL(record),
             CALL(print),
             CALL(print_unbuffered),
             CALL(save),
             CALL(counters),
             CALL(cpu),
             CALL(bench),
             CALL(stats),
             CALL(perfutils_print),
             CALL(perfutils_file),
             CALL(perfutils_statistics),
             CALL(perfutils_values)};
enum { CALL_COUNT = sizeof calls / sizeof *calls };

#endif
