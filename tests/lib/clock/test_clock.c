/* Conversions, the choice of clock, and the rate that anchors give. */
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock/clock.h"
#include "ttrace/rate.h"

TEST(conversions_hold_for_years_and_saturate) {
    double rate = TimeTraceClock_ticksPerSecond();
    assert_true(rate == TimeTraceClock_ticksPerSecond());
    for (uint64_t ns = 1; ns < UINT64_C(100) * 365 * 86400 * 1000000000; ns = ns * 3 + 1) {
        uint64_t ticks = TimeTraceClock_fromNanoseconds(ns);
        assert_true(fabsl((long double)ticks - (long double)ns * rate / 1e9L) <= 1);
        assert_true(fabsl((long double)TimeTraceClock_toNanoseconds(ticks) - (long double)ns) <=
                    1 + 1e9 / rate);
    }
    assert_true((rate >= 1e9 ? TimeTraceClock_fromNanoseconds : TimeTraceClock_toNanoseconds)(UINT64_MAX) ==
                UINT64_MAX);
    assert_true(fabs(TimeTraceClock_toSeconds(TimeTraceClock_fromSeconds(86400)) - 86400) < 1e-6);
    assert_true(TimeTraceClock_fromSeconds(1e30) == UINT64_MAX);
    assert_int_equal(TimeTraceClock_fromSeconds(-1), 0);
    assert_int_equal(TimeTraceClock_fromSeconds(NAN), 0);
}

/* Bounded on both sides by the kernel's clock, so a busy machine only widens what is allowed. */
TEST(ticks_agree_with_the_kernels_clock) {
    uint64_t outer = tt_clock_raw_ns(), ticks = TimeTraceClock_nowFenced();
    TimeTraceClock_busyWait(20000000);
    ticks = TimeTraceClock_nowFenced() - ticks;
    outer = tt_clock_raw_ns() - outer;
    assert_in_range(TimeTraceClock_toNanoseconds(ticks), 20000000 - 200000, outer + outer / 100);
}

static bool trusts(const char *current, const char *available) {
    char folder[] = "/tmp/timetrace-clock-XXXXXX", paths[2][80];
    const char *names[] = {"current", "available"}, *texts[] = {current, available};
    assert_non_null(mkdtemp(folder));
    for (int i = 0; i < 2; i++) {
        snprintf(paths[i], sizeof paths[i], "%s/%s_clocksource", folder, names[i]);
        FILE *file = fopen(paths[i], "we");
        fprintf(file, "%s\n", texts[i]);
        fclose(file);
    }
    const char *reason = tt_clock_distrust(folder);
    assert_int_equal(unlink(paths[0]) | unlink(paths[1]) | rmdir(folder), 0);
    return !reason;
}

TEST(the_counter_is_used_only_where_the_kernel_trusts_it) {
    assert_false(trusts("hpet", "hpet acpi_pm "));
    assert_false(trusts("kvm-clock", "kvm-clock acpi_pm "));
#if defined(__x86_64__)
    assert_true(trusts("tsc", "tsc hpet "));
    assert_true(trusts("kvm-clock", "kvm-clock tsc "));
    assert_false(trusts("hyperv_clocksource_tsc_page", "hyperv_clocksource_tsc_page "));
#elif defined(__aarch64__)
    assert_true(trusts("arch_sys_counter", "arch_sys_counter "));
#endif
}

TEST(a_jump_between_anchors_does_not_spoil_the_rate) {
    for (int64_t jump = -5000000000; jump <= 5000000000; jump += 5000000000) {
        struct tt_anchor anchors[12];
        for (int i = 0; i < 12; i++) {
            uint64_t ns = UINT64_C(1000000) << i;
            anchors[11 - i] = (struct tt_anchor){.ticks = 3 * ns + (i > 8 ? jump : 0), .raw_ns = ns};
        }
        struct tt_rate rate = tt_rate_from_anchors(anchors, 12);
        assert_true(fabs(rate.ticks_per_second - 3e9) < 1);
        assert_int_equal(rate.has_jumped, jump != 0);
        assert_true(tt_rate_from_anchors(anchors, 1).ticks_per_second == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conversions_hold_for_years_and_saturate),
        cmocka_unit_test(ticks_agree_with_the_kernels_clock),
        cmocka_unit_test(the_counter_is_used_only_where_the_kernel_trusts_it),
        cmocka_unit_test(a_jump_between_anchors_does_not_spoil_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
