#include <stdlib.h>

#include "analyze/periods.h"
#include "analyze/samples.h"
#include "analyze/tree.h"
#include "base/map.h"
#include "stats/stats.h"
#include "support/unit.h"

TEST(tallied_and_listed_times_rank_as_sorted_ones_do) {
    enum { COUNT = 30000 };
    static tt_time times[COUNT];
    const tt_time ranges[] = {1, 300, 5000, 40000, INT64_C(1) << 50};
    uint64_t seed = 1;
    for (size_t r = 0; r < TT_COUNT(ranges); r++) {
        struct tt_samples samples = {0};
        for (size_t i = 0; i < COUNT; i++) {
            uint64_t kind = random_next(&seed) % 50;
            times[i] = (tt_time)(random_next(&seed) % ranges[r]) * (kind == 0 ? -1 : kind == 1 ? 1000 : 1);
            assert_int_equal(tt_samples_add(&samples, times[i]), 0);
        }
        assert_true(ranges[r] > 5000 || samples.tally_size);
        tt_stats_sort_i64(times, COUNT);
        for (size_t rank = 0; rank < COUNT; rank += rank < 700 ? 37 : 1499)
            assert_int_equal(tt_samples_at_rank(&samples, rank), times[rank]);

        struct tt_distribution all;
        tt_samples_describe(&samples, &all);
        assert_int_equal(all.count, COUNT);
        assert_int_equal(all.min, times[0]);
        assert_int_equal(all.median, times[15000]);
        assert_int_equal(all.p90, times[27000]);
        assert_int_equal(all.p99, times[29700]);
        assert_int_equal(all.p999, times[29970]);
        assert_int_equal(all.max, times[COUNT - 1]);
        assert_true(all.total == (double)tt_stats_totals_i64(times, COUNT).sum);
        size_t below = 0;
        for (int bin = 0; bin < TT_DISTRIBUTION_BINS; bin++) {
            for (size_t end = below + all.bins[bin]; below < end; below++)
                assert_true((double)times[below] >= tt_distribution_edge(&all, bin) &&
                            (double)times[below] <= tt_distribution_edge(&all, bin + 1));
        }
        assert_int_equal(below, COUNT);
        tt_samples_free(&samples);
    }
}

/* Each tenth of the run is 1,000 slower than the last, and within it every other time is 50 slower. */
TEST(a_long_run_keeps_its_drift_in_bounded_memory) {
    enum { SLICES = 10, EACH = 300000 };
    struct tt_samples samples = {.keeps_order = true};
    for (int i = 0; i < SLICES * EACH; i++)
        assert_int_equal(tt_samples_add(&samples, i / EACH * 1000 + i % 2 * 50), 0);
    assert_true(samples.in_order.count <= TT_SAMPLES_IN_ORDER && samples.list.capacity < 100000);
    size_t slower = 0;
    for (size_t i = 0; i < samples.in_order.count; i++)
        slower += samples.in_order.items[i] % 1000 == 50;
    assert_in_range(100 * slower / samples.in_order.count, 48, 51);
    tt_time medians[SLICES];
    assert_int_equal(tt_samples_slice(&samples, medians, SLICES), SLICES);
    for (int i = 0; i < SLICES; i++)
        assert_in_range(medians[i], i * 1000, i * 1000 + 50);
    assert_int_equal(tt_samples_grain(&samples, 5000), 50);
    assert_int_equal(tt_samples_percentile(&samples, 0.99, 2).time, 9050);
    tt_samples_free(&samples);
}

TEST(a_map_agrees_with_an_array_through_removals) {
    uint64_t expected[500] = {0}, seed = 2;
    struct tt_map map = {0};
    for (int i = 1; i < 20000; i++) {
        uint64_t key = random_next(&seed) % TT_COUNT(expected);
        assert_int_equal(tt_map_get(&map, key << 40), expected[key]);
        expected[key] = random_next(&seed) % 2 ? i : 0;
        if (expected[key])
            assert_int_equal(tt_map_set(&map, key << 40, i), 0);
        else
            tt_map_remove(&map, key << 40);
    }
    assert_true(map.capacity <= 1024);
    tt_map_free(&map);
}

TEST(periods_are_cut_to_the_window) {
    struct tt_periods periods = {0};
    assert_int_equal(tt_periods_between(&periods, 0, 100), 0);
    assert_int_equal(tt_periods_add(&periods, 10, 20), 0);
    assert_int_equal(tt_periods_add(&periods, 50, 90), 0);
    assert_int_equal(tt_periods_add(&periods, 80, 95), 0);
    const tt_time cases[][3] = {{0, 100, 55}, {15, 60, 15}, {20, 50, 0},
                                {60, 70, 10}, {95, 200, 0}, {70, 60, 0}};
    for (size_t i = 0; i < TT_COUNT(cases); i++)
        assert_int_equal(tt_periods_between(&periods, cases[i][0], cases[i][1]), cases[i][2]);
    free(periods.all.items);
}

TEST(paths_past_the_limit_fall_to_their_callers) {
    static const char names[TT_MOST_FRAMES];
    struct tt_profile profile = {0};
    struct tt_tree tree;
    tt_tree_open(&tree, &profile);
    for (uint32_t frame = 1; frame < TT_MOST_FRAMES; frame++)
        assert_int_equal(tt_tree_span(&tree, 0, NULL, &names[frame]), frame);
    assert_false(tree.is_full);
    assert_int_equal(tt_tree_span(&tree, 7, NULL, names), 7);
    assert_true(tree.is_full);
    assert_int_equal(tt_tree_span(&tree, 0, NULL, &names[9]), 9);
    tt_tree_close(&tree);
    free(profile.frames.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(paths_past_the_limit_fall_to_their_callers),
                                       cmocka_unit_test(tallied_and_listed_times_rank_as_sorted_ones_do),
                                       cmocka_unit_test(a_long_run_keeps_its_drift_in_bounded_memory),
                                       cmocka_unit_test(a_map_agrees_with_an_array_through_removals),
                                       cmocka_unit_test(periods_are_cut_to_the_window)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
