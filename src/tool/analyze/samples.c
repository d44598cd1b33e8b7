#include "analyze/samples.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "stats/stats.h"

enum { SMALLEST_TALLY = 1024, LARGEST_TALLY = 1 << 20, MOST_RANKS = 4 };

static size_t count_tallied(const struct tt_samples *samples) {
    size_t count = 0;
    for (size_t time = 0; time < samples->tally_size; time++)
        count += samples->tally[time];
    return count;
}

/* A tally is never larger than the list that it replaces, so it cannot cost memory. */
static void widen_tally(struct tt_samples *samples) {
    size_t size = samples->list.count < LARGEST_TALLY ? samples->list.count : LARGEST_TALLY, taken = 0;
    if (size < SMALLEST_TALLY || size <= samples->tally_size)
        return;
    tt_time *times = samples->list.items;
    for (size_t i = 0; i < samples->list.count; i++)
        taken += (uint64_t)times[i] < size;
    uint64_t *tally = taken >= size / 2 ? calloc(size, sizeof *tally) : NULL;
    if (!tally)
        return;
    if (samples->tally)
        memcpy(tally, samples->tally, samples->tally_size * sizeof *tally);
    size_t left = 0;
    for (size_t i = 0; i < samples->list.count; i++) {
        if ((uint64_t)times[i] < size)
            tally[times[i]]++;
        else
            times[left++] = times[i];
    }
    free(samples->tally);
    samples->tally = tally;
    samples->tally_size = size;
    samples->list.count = left;
}

int tt_samples_add_untallied(struct tt_samples *samples, tt_time time) {
    if (samples->list.count == samples->list.capacity)
        widen_tally(samples);
    if ((uint64_t)time < samples->tally_size)
        samples->tally[time]++;
    else if (tt_array_reserve(&samples->list, samples->list.count + 1))
        samples->list.items[samples->list.count++] = time;
    else
        return -ENOMEM;
    return 0;
}

/* A fixed stride could fall in step with a period of the program's, and see only one phase of it. */
static uint64_t draw(struct tt_samples *samples, uint64_t choices) {
    samples->seed = samples->seed * 6364136223846793005u + 1442695040888963407u;
    return (samples->seed >> 32) % choices;
}

int tt_samples_take_in_order(struct tt_samples *samples, tt_time time) {
    if (samples->in_order.count == TT_SAMPLES_IN_ORDER) {
        samples->in_order.count /= 2;
        for (size_t i = 0; i < samples->in_order.count; i++)
            samples->in_order.items[i] = samples->in_order.items[2 * i + draw(samples, 2)];
        samples->halvings++;
    }
    if (!tt_array_reserve(&samples->in_order, samples->in_order.count + 1))
        return -ENOMEM;
    samples->in_order.items[samples->in_order.count++] = time;
    samples->to_pass_over = draw(samples, (UINT64_C(2) << samples->halvings) - 1);
    return 0;
}

size_t tt_samples_slice(struct tt_samples *samples, tt_time *medians, size_t most) {
    size_t total = samples->in_order.count, slices = total < most ? total : most;
    for (size_t i = 0; i < slices; i++) {
        size_t start = total * i / slices, count = total * (i + 1) / slices - start;
        size_t middle = tt_stats_rank(count, 0.5);
        tt_stats_select_i64(samples->in_order.items + start, count, &middle, 1);
        medians[i] = samples->in_order.items[start + middle];
    }
    return slices;
}

/* Rounding makes one count of ticks differ by up to a nanosecond. The coarsest counters run at 19.2 MHz. */
enum { ROUNDING = TT_TIME_PER_NS, COARSEST = 53 * TT_TIME_PER_NS };

struct neighbours {
    uint64_t rounding, nearest; /* the furthest within ROUNDING, and the nearest beyond it */
};

static void see_neighbour(struct neighbours *neighbours, tt_time time, tt_time other) {
    uint64_t distance = other > time ? tt_time_subtract(other, time) : tt_time_subtract(time, other);
    if (distance <= ROUNDING)
        neighbours->rounding = distance > neighbours->rounding ? distance : neighbours->rounding;
    else if (distance < neighbours->nearest)
        neighbours->nearest = distance;
}

tt_time tt_samples_grain(const struct tt_samples *samples, tt_time time) {
    struct neighbours neighbours = {0, UINT64_MAX};
    for (size_t i = 0; i < samples->list.count; i++)
        see_neighbour(&neighbours, time, samples->list.items[i]);
    for (size_t other = 0; other < samples->tally_size; other++)
        if (samples->tally[other])
            see_neighbour(&neighbours, time, (tt_time)other);
    return (tt_time)(neighbours.rounding + (neighbours.nearest <= COARSEST ? neighbours.nearest : 0));
}

/* In sorted order come the negative times of the list, the tally, and the rest of the list. The ranks must
 * not descend. */
static void find_ranks(struct tt_samples *samples, size_t tallied, const size_t *ranks, size_t count,
                       tt_time *times) {
    size_t negative = 0, listed_ranks[MOST_RANKS] = {0}, listed = 0;
    tt_time *targets[MOST_RANKS];
    for (size_t i = 0; tallied && i < samples->list.count; i++)
        negative += samples->list.items[i] < 0;
    size_t passed = negative, next = 0;
    for (size_t i = 0; i < count; i++) {
        if (ranks[i] >= negative && ranks[i] - negative < tallied) {
            while (passed <= ranks[i])
                passed += samples->tally[next++];
            times[i] = (tt_time)next - 1;
        } else {
            targets[listed] = &times[i];
            listed_ranks[listed++] = ranks[i] < negative ? ranks[i] : ranks[i] - tallied;
        }
    }
    tt_stats_select_i64(samples->list.items, samples->list.count, listed_ranks, listed);
    for (size_t i = 0; i < listed; i++)
        *targets[i] = samples->list.items[listed_ranks[i]];
}

tt_time tt_samples_at_rank(struct tt_samples *samples, size_t rank) {
    tt_time time;
    find_ranks(samples, count_tallied(samples), &rank, 1, &time);
    return time;
}

/* How many times lie below the true percentile is binomial, whatever their distribution. */
struct tt_percentile tt_samples_percentile(struct tt_samples *samples, double q, double errors) {
    size_t tallied = count_tallied(samples), count = tallied + samples->list.count,
           rank = tt_stats_rank(count, q);
    size_t reach = (size_t)lround(errors * sqrt((double)count * q * (1 - q)));
    const size_t ranks[] = {rank > reach ? rank - reach : 0, rank,
                            rank + reach < count ? rank + reach : count - 1};
    tt_time times[TT_COUNT(ranks)];
    find_ranks(samples, tallied, ranks, TT_COUNT(ranks), times);
    return (struct tt_percentile){times[0], times[1], times[2], tt_samples_grain(samples, times[1])};
}

/* The scale starts at a nanosecond if the times start lower, as zero has no logarithm. */
double tt_distribution_edge(const struct tt_distribution *distribution, int bin) {
    double low = fmax((double)distribution->min, TT_TIME_PER_NS), high = (double)distribution->max;
    if (bin == 0)
        return (double)distribution->min;
    return bin == TT_DISTRIBUTION_BINS || high <= low
               ? high
               : low * pow(high / low, (double)bin / TT_DISTRIBUTION_BINS);
}

/* lasts[bin] is the last time before that bin. */
static inline int bin_of(const tt_time lasts[32], tt_time time) {
    int bin = 0;
#pragma GCC unroll 5
    for (int stride = 16; stride; stride /= 2)
        bin += lasts[bin + stride] < time ? stride : 0;
    return bin;
}

static void fill_bins(const struct tt_samples *samples, struct tt_distribution *distribution) {
    tt_time lasts[32];
    uint64_t bins[TT_DISTRIBUTION_BINS] = {0};
    for (int bin = 0; bin < 32; bin++)
        lasts[bin] = bin && bin < TT_DISTRIBUTION_BINS && distribution->min < distribution->max
                         ? (tt_time)fmin(ceil(tt_distribution_edge(distribution, bin)) - 1, 0x1p63 - 1024)
                         : INT64_MAX;
    for (size_t time = 0; time < samples->tally_size; time++)
        if (samples->tally[time])
            bins[bin_of(lasts, (tt_time)time)] += samples->tally[time];
    for (size_t i = 0; i < samples->list.count; i++)
        bins[bin_of(lasts, samples->list.items[i])]++;
    for (int bin = 0; bin < TT_DISTRIBUTION_BINS; bin++)
        distribution->bins[bin] = bins[bin] < UINT32_MAX ? (uint32_t)bins[bin] : UINT32_MAX;
}

void tt_samples_describe(struct tt_samples *samples, struct tt_distribution *distribution) {
    size_t tallied = count_tallied(samples), count = tallied + samples->list.count;
    *distribution = (struct tt_distribution){.count = count};
    if (!count)
        return;

    struct tt_totals_i64 listed = tt_stats_totals_i64(samples->list.items, samples->list.count);
    __int128_t sum = listed.sum;
    tt_time min = listed.min, max = listed.max;
    bool has_any = samples->list.count;
    for (tt_time time = 0; time < (tt_time)samples->tally_size; time++) {
        if (!samples->tally[time])
            continue;
        sum += (__int128_t)time * samples->tally[time];
        min = has_any && min < time ? min : time;
        max = has_any && max > time ? max : time;
        has_any = true;
    }
    const size_t ranks[] = {tt_stats_rank(count, 0.5), tt_stats_rank(count, 0.9), tt_stats_rank(count, 0.99),
                            tt_stats_rank(count, 0.999)};
    tt_time times[TT_COUNT(ranks)];
    find_ranks(samples, tallied, ranks, TT_COUNT(ranks), times);
    *distribution = (struct tt_distribution){.count = count,
                                             .min = min,
                                             .median = times[0],
                                             .p90 = times[1],
                                             .p99 = times[2],
                                             .p999 = times[3],
                                             .max = max,
                                             .mean = (double)sum / (double)count,
                                             .total = (double)sum};
    fill_bins(samples, distribution);
}

void tt_samples_free(struct tt_samples *samples) {
    free(samples->tally);
    free(samples->list.items);
    free(samples->in_order.items);
    *samples = (struct tt_samples){0};
}
