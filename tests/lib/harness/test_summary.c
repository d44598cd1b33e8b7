/* Conclusions from made-up trials, and misuse of the interface. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "harness/bench.h"
#include "harness/summary.h"
#include "support/unit.h"

static void add_trial(struct tt_bench_case *item, double time_ns) {
    struct tt_bench_trial *trial = tt_array_push(&item->trials);
    if (!trial)
        abort();
    *trial = (struct tt_bench_trial){.time_ns = time_ns, .own_ns = time_ns, .overhead_ns = 2};
}

static struct tt_bench_summary summary_of(double early_ns, double late_ns) {
    struct tt_bench_case item = {.batch = 1};
    for (int i = 0; i < 21; i++)
        add_trial(&item, i < 12 ? early_ns : late_ns);
    assert_int_equal(tt_bench_summarize(&item, 1), 0);
    assert_int_equal(tt_bench_is_precise(&item, 1), early_ns == late_ns);
    tt_bench_case_free(&item);
    return item.summary;
}

TEST(a_change_of_speed_is_unstable_though_most_trials_agree) {
    assert_false(summary_of(100, 109).unstable);
    assert_true(summary_of(100, 111).unstable);
}

TEST(a_time_lost_in_the_overhead_is_too_short) {
    assert_true(summary_of(0, 0).too_short);
    assert_true(summary_of(0.4, 0.4).too_short);
    assert_false(summary_of(0.6, 0.6).too_short);
}

static void nothing(void *data) {
    (void)data;
}

static TimeTraceBench *quick_bench(void) {
    TimeTraceBench *bench;
    assert_int_equal(
        TimeTraceBench_create(&bench, 4, (char *[]){"test", "--trials=1", "--warmup=0", "--batch=1"}), 0);
    return bench;
}

static void assert_refused(TimeTraceBench *bench, int status, const char *message) {
    assert_int_equal(status, -EINVAL);
    assert_int_equal(TimeTraceBench_add(bench, "later", nothing, NULL), -EINVAL);
    assert_contains(TimeTrace_errorMessage(), message);
    assert_int_equal(TimeTraceBench_finish(bench), 2);
}

TEST(a_bad_description_sticks) {
    TimeTraceBench *bench = quick_bench();
    assert_refused(bench, TimeTraceBench_add(bench, "none", NULL, NULL), "a name and a body");
    bench = quick_bench();
    assert_refused(bench, TimeTraceBench_set(bench, "trails", "1"), "no setting \"trails\"");
    bench = quick_bench();
    assert_refused(bench, TimeTraceBench_work(bench, TIMETRACE_BENCH_BYTES, NAN), "finite amount");
    bench = quick_bench();
    assert_refused(bench, TimeTraceBench_onVerify(bench, NULL, NAN), "threshold");
    bench = quick_bench();
    assert_int_equal(TimeTraceBench_parameter(bench, "wide", "%255d", 1), 0);
    assert_refused(bench, TimeTraceBench_parameter(bench, "wide", "%256d", 1), "over 255 bytes");
}

TEST(what_would_be_lost_or_confused_is_refused) {
    TimeTraceBench *bench = quick_bench();
    TimeTraceBench_add(bench, "early", nothing, NULL);
    TimeTraceBench_onPrepare(bench, nothing);
    assert_refused(bench, TimeTraceBench_run(bench, NULL), "applies to none");
    bench = quick_bench();
    TimeTraceBench_add(bench, "twin", nothing, NULL);
    TimeTraceBench_add(bench, "twin", nothing, NULL);
    assert_refused(bench, TimeTraceBench_run(bench, "pair"), "two benchmarks are called \"pair/twin\"");
    bench = quick_bench();
    assert_int_equal(TimeTraceBench_run(bench, NULL), 0);
    assert_refused(bench, TimeTraceBench_set(bench, "format", "csv"), "before the first run");
    assert_int_equal(TimeTraceBench_finish(quick_bench()), 2);
    assert_int_equal(TimeTraceBench_finish(NULL), 2);
}

static void count_calls(void *total, uint64_t count) {
    *(uint64_t *)total += count;
}

TEST(a_loop_that_takes_no_time_stops_at_the_largest_batch) {
    TimeTraceBench *bench;
    uint64_t total = 0;
    TimeTraceBench_create(&bench, 0, NULL);
    TimeTraceBench_set(bench, "trials", "2");
    TimeTraceBench_addLoop(bench, "free", count_calls, &total);
    assert_int_equal(TimeTraceBench_run(bench, NULL), 0);
    assert_int_equal(bench->cases.items[0].batch, TT_BENCH_MOST_BATCH);
    assert_true(total > 2 * (uint64_t)TT_BENCH_MOST_BATCH);
    assert_int_equal(TimeTraceBench_finish(bench), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_of_speed_is_unstable_though_most_trials_agree),
        cmocka_unit_test(a_time_lost_in_the_overhead_is_too_short),
        cmocka_unit_test(a_bad_description_sticks),
        cmocka_unit_test(what_would_be_lost_or_confused_is_refused),
        cmocka_unit_test(a_loop_that_takes_no_time_stops_at_the_largest_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
