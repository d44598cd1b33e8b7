/* Sums, deviations and histograms. All is done in integers, and rounded only at the end. */
#include <string.h>

#include "stats/key.h"
#include "stats/stats.h"

static struct tt_totals_u64 totals_of_keys(const uint64_t *values, size_t count, uint64_t flip) {
    uint64_t min = UINT64_MAX, max = 0;
    __uint128_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = values[i] ^ flip;
        min = key < min ? key : min;
        max = key > max ? key : max;
        sum += key;
    }
    return (struct tt_totals_u64){min, max, sum, (uint64_t)(sum / count), (double)sum / (double)count};
}

struct tt_totals_u64 tt_stats_totals_u64(const uint64_t *values, size_t count) {
    return count ? totals_of_keys(values, count, TT_FLIP_UNSIGNED) : (struct tt_totals_u64){0};
}

struct tt_totals_i64 tt_stats_totals_i64(const int64_t *values, size_t count) {
    if (!count)
        return (struct tt_totals_i64){0};
    struct tt_totals_u64 keys = totals_of_keys((const uint64_t *)values, count, TT_FLIP_SIGNED);
    __int128_t sum = (__int128_t)(keys.sum - (__uint128_t)TT_FLIP_SIGNED * count);
    return (struct tt_totals_i64){(int64_t)(keys.min ^ TT_FLIP_SIGNED), (int64_t)(keys.max ^ TT_FLIP_SIGNED),
                                  sum, (int64_t)(keys.average ^ TT_FLIP_SIGNED), (double)sum / (double)count};
}

static uint64_t whole_root(__uint128_t value) {
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1)
        if ((__uint128_t)(root | bit) * (root | bit) <= value)
            root |= bit;
    return root;
}

struct tt_spread tt_stats_spread_u64(const uint64_t *values, size_t count,
                                     const struct tt_totals_u64 *totals) {
    if (!count)
        return (struct tt_spread){0};
    /* The values add up to count * average + excess. */
    uint64_t average = totals->average, excess = (uint64_t)totals->sum - average * count;
    __uint128_t squares = 0;
    uint64_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t below = -(uint64_t)(values[i] < average);
        uint64_t distance = ((values[i] - average) ^ below) - below;
        carries += __builtin_add_overflow(squares, (__uint128_t)distance * distance, &squares);
    }
    /* Long division of the 192-bit sum. A mean of 128-bit squares has 128 bits. */
    __uint128_t upper = (__uint128_t)carries << 64 | squares >> 64;
    __uint128_t lower = upper % count << 64 | (uint64_t)squares;
    __uint128_t mean_square = upper / count << 64 | lower / count;

    /* The mean lies excess / count above the average. Taking the square of that off in integers, where it
     * could cancel most of the digits, keeps them all. */
    double scale = (double)count * (double)count;
    __int128_t rest = (__int128_t)(lower % count * count) - (__int128_t)excess * excess;
    double variance = mean_square == 1 ? (double)((__int128_t)count * count + rest) / scale
                                       : (double)mean_square + (double)rest / scale;
    return (struct tt_spread){tt_stats_sqrt(variance), whole_root(mean_square)};
}

void tt_stats_histogram_u64(const uint64_t *values, size_t count, uint64_t lower, uint64_t width,
                            size_t *counts, size_t buckets) {
    memset(counts, 0, buckets * sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        uint64_t bucket = values[i] < lower ? 0 : (values[i] - lower) / width;
        counts[bucket < buckets ? bucket : buckets - 1]++;
    }
}
