#include "support/unit.h"

#include <linux/perf_event.h>

#include "base/compat.h"

TEST(our_view_of_the_perf_page_is_the_kernels) {
#ifdef PERF_ATTR_SIZE_VER7
    struct perf_event_mmap_page page = {.cap_user_time_short = 1, .time_cycles = 12, .time_mask = 34};
    const struct tt_perf_page_5_9 *ours = (const void *)&page;
    assert_int_equal(ours->cap_user_time_short, 1);
    assert_int_equal(ours->time_cycles, 12);
    assert_int_equal(ours->time_mask, 34);
#else
    skip_because("these kernel headers are too old to compare with");
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(our_view_of_the_perf_page_is_the_kernels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
