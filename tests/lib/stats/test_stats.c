#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "stats/stats.h"
#include "support/unit.h"
#include "timetrace/stats.h"

#define assert_near(value, expected, share) \
    assert_float_equal(value, expected, fabs((double)(expected)) * (share))

static TimeTraceStats *collect(const uint64_t *samples, size_t count) {
    TimeTraceStats *stats;
    assert_int_equal(TimeTraceStats_create(&stats), 0);
    assert_int_equal(TimeTraceStats_addAll(stats, samples, count), 0);
    return stats;
}

static struct tt_spread spread_of(const uint64_t *values, size_t count) {
    struct tt_totals_u64 totals = tt_stats_totals_u64(values, count);
    return tt_stats_spread_u64(values, count, &totals);
}

TEST(the_first_hundred_numbers_give_known_figures) {
    uint64_t values[100];
    for (size_t i = 0; i < 100; i++)
        values[i] = i * 37 % 100;
    TimeTraceStats *stats = collect(values, 100);
    assert_int_equal(TimeTraceStats_count(stats), 100);
    assert_int_equal(TimeTraceStats_min(stats), 0);
    assert_int_equal(TimeTraceStats_max(stats), 99);
    assert_near(TimeTraceStats_mean(stats), 49.5, 0);
    assert_near(TimeTraceStats_deviation(stats), sqrt(9999.0 / 12), 1e-15);
    for (int percent = 0; percent < 100; percent++)
        assert_int_equal(TimeTraceStats_percentile(stats, percent / 100.0), percent);
    assert_int_equal(TimeTraceStats_percentile(stats, 1), 99);
    assert_int_equal(TimeTraceStats_percentile(stats, INFINITY), 99);
    assert_int_equal(TimeTraceStats_percentile(stats, -1), 0);
    assert_int_equal(TimeTraceStats_percentile(stats, NAN), 0);
    assert_int_equal(tt_stats_totals_u64(values, 100).average, 49);
    assert_int_equal(spread_of(values, 100).whole, 28);

    assert_int_equal(TimeTraceStats_add(stats, 1), 0);
    assert_int_equal(TimeTraceStats_percentile(stats, 0.02), 1);
    assert_near(TimeTraceStats_mean(stats), 4951.0 / 101, 0);
    TimeTraceStats_destroy(stats);
}

TEST(no_sample_and_one_sample_have_figures) {
    TimeTraceStats *stats = collect(NULL, 0);
    for (uint64_t expected = 0; expected <= 7; expected += 7) {
        assert_int_equal(TimeTraceStats_min(stats), expected);
        assert_int_equal(TimeTraceStats_max(stats), expected);
        assert_int_equal(TimeTraceStats_percentile(stats, 0.99), expected);
        assert_near(TimeTraceStats_mean(stats), expected, 0);
        assert_near(TimeTraceStats_deviation(stats), 0, 0);
        assert_int_equal(TimeTraceStats_add(stats, 7), 0);
    }
    assert_int_equal(TimeTraceStats_addAll(stats, &(uint64_t){0}, SIZE_MAX), -ENOMEM);
    assert_int_equal(TimeTraceStats_count(stats), 2);
    TimeTraceStats_destroy(stats);
}

TEST(the_largest_values_neither_overflow_nor_lose_digits) {
    uint64_t close[] = {UINT64_MAX, UINT64_MAX - 1, UINT64_MAX - 2}, apart[64];
    assert_int_equal(tt_stats_totals_u64(close, 3).average, UINT64_MAX - 1);
    assert_near(spread_of(close, 3).deviation, sqrt(2.0 / 3), 1e-15);
    for (size_t i = 0; i < 64; i++)
        apart[i] = i % 2 ? UINT64_MAX : 0;
    assert_int_equal(spread_of(apart, 64).whole, INT64_MAX);
    assert_near(spread_of(apart, 64).deviation, 0x1p63, 1e-15);

    int64_t extremes[] = {INT64_MIN, INT64_MIN, INT64_MAX, INT64_MAX};
    struct tt_totals_i64 totals = tt_stats_totals_i64(extremes, 4);
    assert_true(totals.sum == -2 && totals.average == -1 && totals.mean == -0.5);
    assert_true(totals.min == INT64_MIN && totals.max == INT64_MAX);
}

static int compare_unsigned(const void *left, const void *right) {
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

static int compare_signed(const void *left, const void *right) {
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

enum { SHAPES = 8, MOST = 3000 };

static void fill(uint64_t *values, size_t count, int shape, uint64_t *seed) {
    for (size_t i = 0; i < count; i++) {
        uint64_t random = random_next(seed);
        uint64_t shapes[SHAPES] = {
            random, random % 5 - 2, random >> random % 64, i, -i, 42, i < count / 2 ? i : count - i, i % 10};
        values[i] = shapes[shape];
    }
}

TEST(sorting_and_selection_agree_with_qsort) {
    static uint64_t original[MOST], expected[MOST], values[MOST];
    uint64_t seed = 1;
    for (size_t count = 1; count < MOST; count += 1 + count / 8) {
        for (int variant = 0; variant < 2 * SHAPES; variant++) {
            bool is_signed = variant % 2;
            size_t size = count * sizeof *values;
            size_t ranks[] = {count - 1, random_next(&seed) % count, count / 2, count / 2};
            fill(original, count, variant / 2, &seed);
            qsort(memcpy(expected, original, size), count, 8, is_signed ? compare_signed : compare_unsigned);
            memcpy(values, original, size);
            is_signed ? tt_stats_sort_i64((int64_t *)values, count) : tt_stats_sort_u64(values, count);
            assert_memory_equal(values, expected, size);

            memcpy(values, original, size);
            is_signed ? tt_stats_select_i64((int64_t *)values, count, ranks, TT_COUNT(ranks))
                      : tt_stats_select_u64(values, count, ranks, TT_COUNT(ranks));
            for (size_t i = 0; i < TT_COUNT(ranks); i++)
                assert_int_equal(values[ranks[i]], expected[ranks[i]]);
            qsort(values, ranks[1], 8, is_signed ? compare_signed : compare_unsigned);
            assert_memory_equal(values, expected, ranks[1] * sizeof *values);
        }
    }
}

/* Each round puts the smallest keys left where the pivot is sampled, then partitions as the sort will. */
TEST(an_order_made_to_defeat_the_pivots_still_sorts) {
    static uint64_t values[MOST], place[MOST];
    for (size_t i = 0; i < MOST; i++) {
        place[i] = i;
        values[i] = UINT64_MAX - i / 40;
    }
    for (size_t round = 0, start = 0; round < 60; round++) {
        size_t stride = (MOST - start) / 10, front = start;
        for (size_t i = 1; i <= 9; i++)
            if (values[place[start + i * stride]] > MOST)
                values[place[start + i * stride]] = round + 1;
        for (size_t i = start; i < MOST; i++) {
            uint64_t moved = place[i];
            place[i] = place[front];
            place[front] = moved;
            front += values[moved] <= round;
        }
        start = front;
    }
    memcpy(place, values, sizeof values);
    qsort(place, MOST, sizeof *place, compare_unsigned);
    tt_stats_sort_u64(values, MOST);
    assert_memory_equal(values, place, sizeof values);
}

TEST(means_and_deviations_agree_with_brute_force) {
    static int64_t values[MOST];
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        int64_t count = 2 + random_next(&seed) % 200, sum = 0, squares = 0, range = 2 << round % 20;
        for (int64_t i = 0; i < count; i++) {
            values[i] = (int64_t)(random_next(&seed) % range) - range / 3;
            sum += values[i];
            squares += values[i] * values[i];
        }
        struct tt_totals_i64 totals = tt_stats_totals_i64(values, count);
        /* Adding the same to every value changes no distance. */
        for (int64_t i = 0; i < count; i++)
            values[i] += range;
        struct tt_totals_u64 shifted = tt_stats_totals_u64((uint64_t *)values, count);
        struct tt_spread spread = tt_stats_spread_u64((uint64_t *)values, count, &shifted);
        int64_t average = (int64_t)floor((double)sum / count);
        assert_true(totals.sum == sum && totals.average == average);
        assert_near(spread.deviation, sqrt((double)(count * squares - sum * sum)) / count, 1e-14);
        int64_t mean_square = (squares - 2 * average * sum + count * average * average) / count;
        assert_int_equal(spread.whole, (uint64_t)sqrt((double)mean_square));
    }
}

TEST(doubles_sort_across_zero) {
    double values[] = {2.5, -1, INFINITY, -3e9, 0, 1e-300}, expected[] = {-3e9, -1, 0, 1e-300, 2.5, INFINITY};
    assert_true(tt_stats_median_of_doubles(values, 6) == 1e-300);
    assert_memory_equal(values, expected, sizeof values);
}

TEST(the_end_buckets_of_a_histogram_take_what_lies_outside) {
    TimeTraceStats *stats = collect((uint64_t[]){0, 10, 14, 15, 19, 20, UINT64_MAX}, 7);
    size_t counts[3];
    assert_int_equal(TimeTraceStats_histogram(stats, 10, 5, counts, 3), 0);
    assert_memory_equal(counts, ((size_t[]){3, 2, 2}), sizeof counts);
    assert_int_equal(TimeTraceStats_histogram(stats, 15, UINT64_MAX / 2, counts, 3), 0);
    assert_memory_equal(counts, ((size_t[]){6, 1, 0}), sizeof counts);
    assert_int_equal(TimeTraceStats_histogram(stats, 0, 0, counts, 3), -EINVAL);
    assert_int_equal(TimeTraceStats_histogram(stats, 0, 1, counts, 0), -EINVAL);
    TimeTraceStats_destroy(stats);
}

TEST(median_intervals_match_the_sign_test) {
    static const struct {
        size_t count;
        double confidence;
        bool reached;
        size_t low;
    } cases[] = {{0, 0.95, false, 0},   {1, 0.95, false, 0},     {5, 0.95, false, 0},
                 {6, 0.95, true, 0},    {7, 0.99, false, 0},     {8, 0.99, true, 0},
                 {9, 0.95, true, 1},    {20, 0.95, true, 5},     {20, 0.99, true, 3},
                 {100, 0.95, true, 39}, {1000, 0.95, true, 468}, {1000000, 0.95, true, 499019}};
    for (size_t i = 0; i < TT_COUNT(cases); i++) {
        size_t low, high;
        assert_int_equal(tt_stats_median_interval(cases[i].count, cases[i].confidence, &low, &high),
                         cases[i].reached);
        assert_int_equal(low, cases[i].low);
        assert_int_equal(high, cases[i].count ? cases[i].count - 1 - low : 0);
    }
}

TEST(t_values_match_the_tables) {
    static const double cases[][3] = {{1, 0.95, 12.706}, {1, 0.99, 63.657}, {2, 0.95, 4.303},
                                      {3, 0.99, 5.841},  {5, 0.95, 2.571},  {10.7, 0.95, 2.228},
                                      {29, 0.99, 2.756}, {1e9, 0.95, 1.962}};
    for (size_t i = 0; i < TT_COUNT(cases); i++)
        assert_near(tt_stats_student_t(cases[i][0], cases[i][1]), cases[i][2], 3e-4);
}

TEST(square_roots_match_libm) {
    for (int exponent = -1070; exponent < 1020; exponent += 7)
        assert_near(tt_stats_sqrt(ldexp(1.37, exponent)), sqrt(ldexp(1.37, exponent)), 3e-16);
    assert_true(tt_stats_sqrt(49) == 7 && tt_stats_sqrt(-1) == 0 && tt_stats_sqrt(INFINITY) == INFINITY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_hundred_numbers_give_known_figures),
        cmocka_unit_test(no_sample_and_one_sample_have_figures),
        cmocka_unit_test(the_largest_values_neither_overflow_nor_lose_digits),
        cmocka_unit_test(sorting_and_selection_agree_with_qsort),
        cmocka_unit_test(an_order_made_to_defeat_the_pivots_still_sorts),
        cmocka_unit_test(means_and_deviations_agree_with_brute_force),
        cmocka_unit_test(doubles_sort_across_zero),
        cmocka_unit_test(the_end_buckets_of_a_histogram_take_what_lies_outside),
        cmocka_unit_test(median_intervals_match_the_sign_test),
        cmocka_unit_test(t_values_match_the_tables),
        cmocka_unit_test(square_roots_match_libm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
