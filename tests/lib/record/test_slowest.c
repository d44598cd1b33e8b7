/* The choice of the slowest intervals, and the table of open requests. */
#include "support/unit.h"

#include "record/open_requests.h"
#include "record/slowest.h"

static struct tt_slow_interval listed[TT_MOST_PUBLISHED];

static struct tt_pool *make_pool(uint32_t limit) {
    struct tt_pool *pool;
    assert_int_equal(tt_pool_create(&pool, -1, 1 << 20), 0);
    assert_false(tt_slowest_is_prepared(pool, limit));
    assert_true(tt_slowest_prepare(pool, limit) && tt_slowest_is_prepared(pool, limit));
    return pool;
}

static struct tt_slowest_answer offer(struct tt_pool *pool, uint64_t length, uint32_t limit) {
    static uint64_t now;
    now += 1000000;
    struct tt_slow_interval interval = {now, now + length, pool->info->resets, 0,
                                        tt_published_window(pool->blocks)};
    return tt_slowest_offer(pool, interval, limit);
}

static uint64_t total_length(const struct tt_pool *pool) {
    uint64_t total = 0;
    for (size_t i = 0, count = tt_published_list(pool->blocks, pool->capacity, listed); i < count; i++)
        total += listed[i].to - listed[i].from;
    return total;
}

static void exactly_the_longest_are_published_until_a_reset(void **state) {
    struct tt_pool *pool = make_pool(3);
    (void)state;
    for (uint64_t i = 1; i <= 100; i++)
        offer(pool, i * 37 % 101, 3);
    assert_int_equal(total_length(pool), 100 + 99 + 98);
    struct tt_slowest_answer answer = offer(pool, 98, 3);
    assert_false(answer.is_published);
    assert_int_equal(answer.threshold, 98);
    pool->info->resets++;
    assert_int_equal(total_length(pool), 0);
    answer = offer(pool, 1, 3);
    assert_true(answer.is_published);
    assert_int_equal(answer.threshold, 0);
    tt_pool_destroy(pool);
}

/* Each window's intervals are shorter than those of the one before. */
static void this_window_and_the_last_are_published_beside_the_longest_ever(void **state) {
    (void)state;
    for (uint32_t limit = 1; limit <= TT_MAX_KEEP; limit *= 16) {
        struct tt_pool *pool = make_pool(limit);
        uint64_t sums[5] = {0};
        for (uint32_t window = 0; window < 5; window++) {
            tt_slowest_turn_window(pool, 1 + window * 60, 60);
            tt_slowest_turn_window(pool, 60 + window * 60, 60);
            tt_slowest_turn_window(pool, 1000000, 0);
            assert_int_equal(tt_published_window(pool->blocks), window);
            for (uint64_t i = 0; i < 2 * limit; i++) {
                uint64_t length = 10000 - 1000 * window + i;
                offer(pool, length, limit);
                sums[window] += i >= limit ? length : 0;
            }
            assert_int_equal(total_length(pool),
                             sums[0] + (window > 0 ? sums[window] : 0) + (window > 1 ? sums[window - 1] : 0));
        }
        tt_pool_destroy(pool);
    }
}

static void standing_follows_length_at_any_scale(void **state) {
    (void)state;
    for (uint64_t longest = 4; longest; longest <<= 1) {
        assert_int_equal(tt_standing(longest, longest), TT_TOP_STANDING);
        assert_in_range(tt_standing(longest / 4, longest), TT_TOP_STANDING / 4 - 2, TT_TOP_STANDING / 4 + 2);
        assert_in_range(tt_standing(1, longest), 1, TT_TOP_STANDING / 4 + 2);
    }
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

/* Last, since the overflow is never forgotten. */
static void the_oldest_open_requests_make_room_once_the_table_is_full(void **state) {
    enum { SURELY_FIT = 28000, PLACES = 32768 };
    (void)state;
    tt_open_requests_create();
    for (uint64_t id = 1; id <= PLACES + 1; id++) {
        tt_open_requests_add(id, id << 8);
        assert_true(id > SURELY_FIT || !tt_open_requests_have_overflowed());
    }
    assert_true(tt_open_requests_have_overflowed());
    for (uint64_t id = SURELY_FIT; id <= PLACES + 1; id++)
        assert_int_equal(tt_open_requests_take(id, 1 << 30), id << 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_longest_are_published_until_a_reset),
        cmocka_unit_test(this_window_and_the_last_are_published_beside_the_longest_ever),
        cmocka_unit_test(standing_follows_length_at_any_scale),
        cmocka_unit_test(each_open_request_is_found_once_with_its_start),
        cmocka_unit_test(the_oldest_open_requests_make_room_once_the_table_is_full)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
