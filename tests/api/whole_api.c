/* A program written against release 1.0 that uses all of its interface. It must keep building and passing as
 * it is: add to it, and change nothing. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <timetrace.h>
#include <timetrace/bench.h>
#include <timetrace/counters.h>
#include <timetrace/cpu.h>
#include <timetrace/plain.h>
#include <timetrace/stats.h>

/* What such a program has compiled into it. */
_Static_assert(sizeof(TimeTraceCpuSet) == 1024 && TIMETRACE_MAX_CPUS == 8192, "a CPU set");
_Static_assert(TIMETRACE_COUNTERS_NET == 1 && TIMETRACE_COUNTERS_LAST == 2 && TIMETRACE_COUNTERS_CSV == 4 &&
                   TIMETRACE_COUNTERS_JSON == 8 && TIMETRACE_COUNTERS_SCALED == 1,
               "the counters' options");
_Static_assert(TIMETRACE_BENCH_OPERATIONS == 0 && TIMETRACE_BENCH_BYTES == 1 && TIMETRACE_BENCH_FLOPS == 2,
               "units of work");
_Static_assert(offsetof(struct TimeTraceDetail_block, used) == 8 &&
                   offsetof(struct TimeTraceDetail_block, stampHigh) == 12 &&
                   offsetof(struct TimeTraceDetail_block, words) == 64 &&
                   offsetof(struct TimeTraceDetail_thread, block) == 8 &&
                   offsetof(struct TimeTraceDetail_thread, keepAbove) == 16 &&
                   offsetof(struct TimeTraceDetail_entry, tag) == 8 &&
                   offsetof(struct TimeTraceDetail_site, formats) == 16 &&
                   offsetof(struct TimeTraceDetail_site, line) == 32 &&
                   sizeof(struct TimeTraceDetail_site) == 40 &&
                   sizeof(struct TimeTraceDetail_formats) == 16 && TIMETRACE_BUSY_ == 2,
               "the layout behind the _v1 symbols");
_Static_assert(offsetof(struct TimeTraceDetail_typedSite, types) == 40 && TIMETRACE_REQUEST_ == 4,
               "the layout behind the _v2 symbols");

static void check(int holds, int line) {
    if (!holds) {
        fprintf(stderr, "line %d fails: %s\n", line, TimeTrace_errorMessage());
        exit(1);
    }
}

#define CHECK(condition) check(condition, __LINE__)

static void use_clock(void) {
    uint64_t start = TimeTraceClock_nowFenced(), second = TimeTraceClock_fromSeconds(1);
    TimeTraceClock_busyWait(10000);
    CHECK(TimeTraceClock_now() > start && second == TimeTraceClock_fromNanoseconds(1000000000));
    CHECK(TimeTraceClock_toNanoseconds(second) - 999999900 < 200 && TimeTraceClock_toSeconds(second) > 0.999);
    CHECK((uint64_t)(TimeTraceClock_ticksPerSecond() + 0.75) - second <= 1);
}

static void use_recorder(void) {
    static const char *const settings[][2] = {{"output", ""},        {"live", ""},         {"ring", "64K"},
                                              {"memory", "1M"},      {"keep", "2"},        {"counters", ""},
                                              {"clock", "auto"},     {"enabled", "1"},     {"sites", "+*"},
                                              {"keep_window", "1h"}, {"functions", "auto"}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        CHECK(TimeTrace_set(settings[i][0], settings[i][1]) == 0);
    CHECK(TimeTrace_set("none such", "") == -EINVAL && strstr(TimeTrace_errorMessage(), "none such"));
    CHECK(TimeTrace_nameThread("main") == 0);
    TimeTrace_record("forgotten");
    TimeTrace_reset();
    TimeTrace_freeze();
    TimeTrace_record("unseen");
    TimeTrace_resume();
    uint64_t start = TimeTraceClock_now();
    TimeTrace_recordAt(start, "stamped");
    TimeTrace_begin("span %d", 1);
    {
        TimeTrace_scope("scope %s", "two");
        TimeTrace_value("value", 3);
    }
    TimeTrace_end();
    TimeTrace_keepIfSlow(start);
    CHECK(TimeTrace_save("api.ttrace") == 0 && TimeTrace_print() == 0 && TimeTrace_printTo(stdout) == 0);
    TimeTrace_printAtExit();
}

static void use_requests_and_plain_calls(void) {
    uint64_t start = TimeTracePlain_now();
    { TimeTrace_request(1, "request %d", 1); }
    TimeTrace_beginRequest(2, "request");
    TimeTrace_leaveRequest();
    TimeTrace_enterRequest(2);
    TimeTrace_endRequest(2);
    TimeTracePlain_beginRequest(3, "request");
    TimeTracePlain_leaveRequest();
    TimeTracePlain_enterRequest(3);
    TimeTracePlain_begin("span");
    TimeTracePlain_record("event");
    TimeTracePlain_value("depth", 1.5);
    TimeTracePlain_end();
    TimeTracePlain_endRequest(3);
    TimeTracePlain_keepIfSlow(start);
}

static void use_cpus(void) {
    TimeTraceCpuSet before, set;
    char text[16];
    CHECK(TimeTraceCpuSet_parse(&set, "1-2") == 0 && TimeTraceCpuSet_add(&set, 5) == 0);
    CHECK(TimeTraceCpuSet_count(&set) == 3 && TimeTraceCpuSet_has(&set, 2) &&
          TimeTraceCpuSet_next(&set, 2) == 5);
    CHECK(TimeTraceCpuSet_format(&set, text, sizeof text) == 5 && strcmp(text, "1-2,5") == 0);
    CHECK(TimeTraceCpu_save(&before) == 0 && TimeTraceCpu_isolated(&set) == 0 &&
          TimeTraceCpu_allowed(&set) == 0);
    int cpu = TimeTraceCpu_claimCore();
    CHECK(TimeTraceCpuSet_has(&set, cpu) && TimeTraceCpu_current() == cpu && TimeTraceCpu_node(cpu) >= 0);
    CHECK(TimeTraceCpu_siblings(cpu, &set) == 0 && TimeTraceCpuSet_has(&set, cpu) &&
          TimeTraceCpu_releaseCore(cpu) == 0);
    snprintf(text, sizeof text, "%d", cpu);
    CHECK(TimeTraceCpu_pin(cpu) == 0 && TimeTraceCpu_pinList(text) == 0 &&
          TimeTraceCpu_restore(&before) == 0);
}

static void use_counters(void) {
    TimeTraceCounters *counters;
    uint64_t count = 0;
    double figure = 0;
    CHECK(TimeTraceCounters_open(&counters, "page-faults") == 0);
    CHECK(strcmp(TimeTraceCounters_label(counters, 0), "page-faults") == 0);
    TimeTraceCounters_disable();
    TimeTraceCounters_enable();
    CHECK(TimeTraceCounters_start(counters) == 0 && TimeTraceCounters_addOperations(counters, 7) == 0);
    CHECK(TimeTraceCounters_stop(counters) == 0);
    { TimeTraceCounters_scope(counters, TimeTraceCounters_trace, NULL); }
    CHECK(TimeTraceCounters_read(counters, "Operations", 0, &count) == 0 && count == 7);
    CHECK(TimeTraceCounters_figure(counters, "Regions", 0, &figure) == 0 && figure == 2);
    CHECK(TimeTraceCounters_report(counters, stdout, TIMETRACE_COUNTERS_NET) == 0 &&
          TimeTraceCounters_reset(counters) == 0);
    CHECK(TimeTraceCounters_countAllThreads(counters) == 0);
    TimeTraceCounters_close(counters);
}

static void use_stats(void) {
    static const uint64_t samples[] = {1, 1, 5};
    TimeTraceStats *stats;
    size_t counts[2];
    CHECK(TimeTraceStats_create(&stats) == 0 && TimeTraceStats_addAll(stats, samples, 3) == 0);
    CHECK(TimeTraceStats_add(stats, 5) == 0 && TimeTraceStats_count(stats) == 4);
    CHECK(TimeTraceStats_min(stats) == 1 && TimeTraceStats_max(stats) == 5 &&
          TimeTraceStats_percentile(stats, 0.5) == 5);
    CHECK(TimeTraceStats_mean(stats) == 3 && TimeTraceStats_deviation(stats) == 2);
    CHECK(TimeTraceStats_histogram(stats, 0, 4, counts, 2) == 0 && counts[0] == 2 && counts[1] == 2);
    TimeTraceStats_destroy(stats);
}

static void count_call(void *calls) {
    ++*(uint64_t *)calls;
    TimeTraceBench_keep(calls);
}

static int set_up(void *calls) {
    count_call(calls);
    return 0;
}

static double verify(void *calls) {
    return *(uint64_t *)calls ? 0 : 1;
}

static void loop(void *calls, uint64_t count) {
    while (count--)
        count_call(calls);
}

static uint64_t time_itself(void *calls) {
    count_call(calls);
    return 100;
}

static void use_bench(void) {
    TimeTraceBench *bench;
    uint64_t calls = 0;
    TimeTraceBench_create(&bench, 0, NULL);
    TimeTraceBench_set(bench, "trials", "2");
    TimeTraceBench_parameter(bench, "size", "%d", 1);
    TimeTraceBench_work(bench, TIMETRACE_BENCH_BYTES, 8);
    TimeTraceBench_onSetup(bench, set_up, count_call);
    TimeTraceBench_onAnalysis(bench, count_call);
    TimeTraceBench_onPrepare(bench, count_call);
    TimeTraceBench_onClear(bench, NULL);
    TimeTraceBench_onVerify(bench, verify, 0.5);
    TimeTraceBench_add(bench, "call", count_call, &calls);
    TimeTraceBench_addLoop(bench, "loop", loop, &calls);
    TimeTraceBench_addSelfTimed(bench, "self", time_itself, &calls);
    CHECK(TimeTraceBench_run(bench, "group") == 0 && TimeTraceBench_finish(bench) == 0 && calls >= 6);
}

int main(void) {
    use_clock();
    use_recorder();
    use_requests_and_plain_calls();
    use_cpus();
    use_counters();
    use_stats();
    use_bench();
    return 0;
}
