/* The doctor's measurements, on clocks whose faults are known. */
#include "support/unit.h"

#include <sched.h>

#include "base/array.h"
#include "clock/clock.h"
#include "doctor/finding.h"
#include "stats/step.h"

/* Times 60 to 600 ticks on a counter that advances by `step`, with a long interruption now and then. */
static uint64_t measured_step(double step) {
    static uint64_t intervals[5000];
    uint64_t seed = 3;
    for (size_t i = 0; i < TT_COUNT(intervals); i++) {
        uint64_t first = random_next(&seed) % 100000,
                 wait = 60 + random_next(&seed) % (i % 20 ? 540 : 900000);
        uint64_t last = first + 1 + (uint64_t)((double)wait / step);
        intervals[i] = (uint64_t)((double)last * step) - (uint64_t)((double)first * step);
    }
    return tt_stats_step_of(intervals, TT_COUNT(intervals));
}

TEST(the_step_is_found_whatever_a_read_costs) {
    assert_int_equal(measured_step(1), 1);
    assert_int_equal(measured_step(2), 2);
    assert_int_equal(measured_step(26), 26);
    assert_in_range(measured_step(22.5), 22, 23);
    assert_int_equal(measured_step(4000000), 4000000);
    assert_int_equal(tt_stats_step_of(&(uint64_t){40}, 1), 40);
}

static int skewed_cpu;
static uint64_t skew;

static uint64_t read_skewed(void) {
    return tt_clock_raw_ns() + (sched_getcpu() == skewed_cpu ? skew : 0);
}

TEST(a_core_whose_clock_is_out_of_step_is_named) {
    static const struct {
        int64_t skew;
        enum tt_doctor_status status;
        const char *text;
    } cases[] = {
        {0, TT_DOCTOR_OK, "agree to within"},
        {100000000000, TT_DOCTOR_WARNING, "ahead of"},
        {-100000000000, TT_DOCTOR_WARNING, "behind"},
    };
    TimeTraceCpuSet mask, pair = {0};
    assert_int_equal(TimeTraceCpu_save(&mask), 0);
    int first = TimeTraceCpuSet_next(&mask, -1);
    skewed_cpu = TimeTraceCpuSet_next(&mask, first);
    if (skewed_cpu < 0)
        skip_because("only one CPU is allowed");
    TimeTraceCpuSet_add(&pair, first);
    TimeTraceCpuSet_add(&pair, skewed_cpu);
    for (size_t i = 0; i < TT_COUNT(cases); i++) {
        struct tt_doctor_finding finding = {0};
        skew = (uint64_t)cases[i].skew;
        tt_doctor_compare_clocks(&pair, read_skewed, &finding);
        assert_contains(finding.text, cases[i].text);
        assert_int_equal(finding.status, cases[i].status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_step_is_found_whatever_a_read_costs),
        cmocka_unit_test(a_core_whose_clock_is_out_of_step_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
