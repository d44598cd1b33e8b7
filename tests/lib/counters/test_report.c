/* What reports and look-ups say of exact, scaled and missing counts, against a made-up kernel. */
#include "lib/pmu/fake_kernel.h"
#include "timetrace/counters.h"

static TimeTraceCounters *set;
static char report[8192];

static int close_set(void **state) {
    (void)state;
    TimeTraceCounters_close(set);
    return 0;
}

static void begin(const char *list, int counters) {
    struct tt_pmu_machine machine;
    tt_pmu_machine_detect(&machine, "");
    set = NULL;
    if (machine.core_count > 1)
        skip_because("the made-up counts are for one kind of core");
    fake_set_pmu(counters, 0);
    assert_int_equal(TimeTraceCounters_open(&set, list), 0);
    TimeTraceCounters_start(set);
}

static const char *report_with(int options) {
    FILE *stream = fmemopen(report, sizeof report, "w");
    assert_int_equal(TimeTraceCounters_report(set, stream, options), 0);
    fclose(stream);
    return report;
}

static void count_with_three_fates(void) {
    begin("cycles,instructions,branch-misses,PAPI_BTAC_M", 1);
    fake_count(PERF_COUNT_HW_CPU_CYCLES, 4000), fake_time(PERF_COUNT_HW_CPU_CYCLES, 1000, 1000);
    fake_count(PERF_COUNT_HW_INSTRUCTIONS, 1500), fake_time(PERF_COUNT_HW_INSTRUCTIONS, 1000, 250);
    fake_time(PERF_COUNT_HW_BRANCH_MISSES, 1000, 0);
    TimeTraceCounters_stop(set);
}

TEST(lines_flag_what_is_not_exact) {
    count_with_three_fates();
    assert_contains(report_with(0), "cycles : 4000\n"
                                    "instructions : 6000 (scaled: it ran for 25.0% of the time)\n"
                                    "branch-misses : not counted\n"
                                    "PAPI_BTAC_M : not counted\n"
                                    "Wall-time : ");
    assert_contains(report, " ns\nRegions : 1\nIPC : 1.500 (scaled)\nCPI : 0.667 (scaled)\nGHz : ");
    assert_contains(report, "\nbranch-MPKI : unavailable\n# cannot count \"PAPI_BTAC_M\": unavailable");
    assert_contains(report, "\n# cannot count \"branch-misses\": it never had its turn");
}

TEST(csv_and_json_leave_missing_counts_empty) {
    count_with_three_fates();
    assert_contains(report_with(TIMETRACE_COUNTERS_CSV), "label,value,unit,status,running,problem,note\n"
                                                         "cycles,4000,,ok,,,\n"
                                                         "instructions,6000,,scaled,0.250,,\n"
                                                         "branch-misses,,,not counted,,\"it never");
    assert_contains(report_with(TIMETRACE_COUNTERS_JSON), "{\"label\": \"branch-misses\", \"value\": null,");
}

TEST(look_ups_flag_them_too) {
    uint64_t count = 0;
    double value = 0;
    count_with_three_fates();
    assert_int_equal(TimeTraceCounters_read(set, "cycles", 0, &count), 0);
    assert_int_equal(TimeTraceCounters_read(set, "instructions", 0, &count), TIMETRACE_COUNTERS_SCALED);
    assert_int_equal(TimeTraceCounters_read(set, "branch-misses", 0, &count), -ENODATA);
    assert_int_equal(count, 6000);
    assert_int_equal(TimeTraceCounters_read(set, "IPC", 0, &count), -ENOENT);
    assert_int_equal(TimeTraceCounters_figure(set, "IPC", 0, &value), TIMETRACE_COUNTERS_SCALED);
    assert_true(value == 1.5);
}

TEST(figures_follow_the_event_and_not_its_label) {
    begin("work,H:1;=taken,H:4;wrong\033,H:5", 4);
    fake_count(1, 8000000), fake_count(4, 1000), fake_count(5, 20);
    TimeTraceCounters_addOperations(set, 400);
    TimeTraceCounters_stop(set);
    assert_contains(report_with(0), "\nwrong\\x1b : 20\n");
    assert_contains(report, "\nOperations : 400\nbranch-miss-rate : 2.000 %\nbranch-MPKI : 0.00250\n"
                            "work/op : 20000.000\n=taken/op : 2.500\n");
    assert_contains(report, "\nOperations/s : ");
    assert_contains(report_with(TIMETRACE_COUNTERS_CSV), "'=taken");
}

TEST(a_failed_write_is_an_error) {
    begin("cycles", 4);
    FILE *full = fopen("/dev/full", "w");
    assert_int_equal(TimeTraceCounters_report(set, full, 0), -ENOSPC);
    fclose(full);
}

int main(void) {
#define CASE(name) cmocka_unit_test_teardown(name, close_set)
    const struct CMUnitTest tests[] = {
        CASE(lines_flag_what_is_not_exact), CASE(csv_and_json_leave_missing_counts_empty),
        CASE(look_ups_flag_them_too),       CASE(figures_follow_the_event_and_not_its_label),
        CASE(a_failed_write_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
