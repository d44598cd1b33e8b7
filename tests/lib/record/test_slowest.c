/* The choice of the slowest intervals, and the table of open requests. */
#include "support/unit.h"

#include "record/open_requests.h"
#include "record/slowest.h"

static void exactly_the_longest_are_published_until_a_reset(void **state) {
    static struct tt_slowest slowest;
    struct tt_slow_interval interval;
    (void)state;
    for (uint64_t i = 1; i <= 100; i++)
        tt_slowest_offer(&slowest, (struct tt_slow_interval){1000, 1000 + i * 37 % 101, 0, 0}, 3);
    uint64_t lengths = 0;
    for (uint32_t slot = 0; slot < 3; slot++) {
        assert_true(tt_slowest_read(&slowest, slot, 0, &interval));
        lengths += interval.to - interval.from;
        assert_false(tt_slowest_read(&slowest, slot, 1, &interval));
    }
    assert_int_equal(lengths, 100 + 99 + 98);
    struct tt_slowest_answer answer = tt_slowest_offer(&slowest, (struct tt_slow_interval){0, 98, 0, 0}, 3);
    assert_false(answer.is_published);
    assert_int_equal(answer.threshold, 98);
    answer = tt_slowest_offer(&slowest, (struct tt_slow_interval){0, 1, 1, 0}, 3);
    assert_true(answer.is_published);
    assert_int_equal(answer.threshold, 0);
}

static void each_open_request_is_found_once_with_its_start(void **state) {
    const uint64_t base = UINT64_C(0xabcdef) << 40, now = base + (UINT64_C(1) << 45);
    (void)state;
    tt_open_requests_create();
    for (uint64_t id = 0; id < 5000; id++)
        tt_open_requests_add(id * 64, base + id * 256);
    for (uint64_t id = 0; id < 5000; id++) {
        assert_int_equal(tt_open_requests_take(id * 64, now), base + id * 256);
        assert_int_equal(tt_open_requests_take(id * 64, now), 0);
    }
    assert_false(tt_open_requests_have_overflowed());
    tt_open_requests_add(1, now + 1000);
    assert_int_equal(tt_open_requests_take(1, now), now);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(exactly_the_longest_are_published_until_a_reset),
                                       cmocka_unit_test(each_open_request_is_found_once_with_its_start)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
