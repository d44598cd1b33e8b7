/* Statistics of arrays that the caller owns. Nothing here allocates, fails or overflows. */
#ifndef TT_STATS_STATS_H
#define TT_STATS_STATS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In place, and in O(n log n) time whatever the order. */
void tt_stats_sort_u64(uint64_t *values, size_t count);
void tt_stats_sort_i64(int64_t *values, size_t count);
void tt_stats_sort_doubles(double *values, size_t count);

/* Reorders the values just enough that, for each of `ranks`, values[rank] is what a sort would put there,
 * with none larger before it and none smaller after. The ranks may come in any order, and may repeat. Asking
 * for a handful at once takes a few passes over the values. */
void tt_stats_select_u64(uint64_t *values, size_t count, const size_t *ranks, size_t rank_count);
void tt_stats_select_i64(int64_t *values, size_t count, const size_t *ranks, size_t rank_count);

/* The index of percentile q, from 0 to 1, in sorted order: floor(count * q), at most count - 1. */
size_t tt_stats_rank(size_t count, double q);

/* Sorts the values. The median of none is 0. */
double tt_stats_median_of_doubles(double *values, size_t count);

/* Every figure of no values is 0. */
struct tt_totals_u64 {
    uint64_t min, max;
    __uint128_t sum;
    uint64_t average; /* the mean, rounded down */
    double mean;
};

struct tt_totals_i64 {
    int64_t min, max;
    __int128_t sum;
    int64_t average;
    double mean;
};

struct tt_totals_u64 tt_stats_totals_u64(const uint64_t *values, size_t count);
struct tt_totals_i64 tt_stats_totals_i64(const int64_t *values, size_t count);

struct tt_spread {
    double deviation; /* the root of the mean squared distance from the mean */
    uint64_t whole; /* the same from the rounded-down average, and itself rounded down, as PerfUtils has it */
};

/* `totals` are those of the same values. */
struct tt_spread tt_stats_spread_u64(const uint64_t *values, size_t count,
                                     const struct tt_totals_u64 *totals);

/* As TimeTraceStats_histogram(). Neither `width` nor `buckets` may be 0. */
void tt_stats_histogram_u64(const uint64_t *values, size_t count, uint64_t lower, uint64_t width,
                            size_t *counts, size_t buckets);

/* The ranks of the two sorted values that hold the true median between them with at least this confidence
 * (0.95, say), whatever the distribution. With too few values for that, it gives the first and the last and
 * returns false: 0.95 needs 6, and 0.99 needs 8. */
bool tt_stats_median_interval(size_t count, double confidence, size_t *low, size_t *high);

/* How many standard errors each side of a mean give this confidence: 2.228 for 10 degrees and 0.95. Degrees
 * of freedom are rounded down and held between 1 and 1000. */
double tt_stats_student_t(double degrees, double confidence);

/* Two means, and the squared reach of chance: how far it may have moved `above - ratio * below` for a fixed
 * ratio is the root of `above_squared - 2 * ratio * product + ratio * ratio * below_squared`. */
struct tt_two_means {
    double above, below;
    double above_squared, product, below_squared;
};

/* Fieller's interval of the ratio of two positive means. An end that chance leaves open is 0 or infinite. */
void tt_stats_ratio_interval(const struct tt_two_means *means, double *low, double *high);

/* The square root without libm; 0 for anything below 0. */
double tt_stats_sqrt(double value);

#endif
