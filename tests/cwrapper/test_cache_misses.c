/* The counter behind CacheTrace, against a made-up kernel. */
#include "PerfUtils/perfutils_detail.h"
#include "lib/pmu/fake_kernel.h"

TEST(the_counter_opens_itself_and_runs_on) {
    struct tt_pmu_machine machine;
    tt_pmu_machine_detect(&machine, "");
    if (machine.core_count > 1)
        skip_because("the made-up counts are for one kind of core");
    fake_set_pmu(1, 0);
    assert_int_equal(tt_perfutils_cache_misses(), 0);
    for (uint64_t total = 12; total < 40; total += 12) {
        fake_count(PERF_COUNT_HW_CACHE_MISSES, 12);
        fake_time(UINT64_MAX, 1000, 1000);
        assert_int_equal(tt_perfutils_cache_misses(), total);
    }
    fake_time(UINT64_MAX, 1000000000000, 0);
    uint64_t estimate = tt_perfutils_cache_misses();
    assert_true(estimate > 36);
    fake_time(UINT64_MAX, 1000000000000, 1000000000000);
    assert_int_equal(tt_perfutils_cache_misses(), estimate);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_counter_opens_itself_and_runs_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
