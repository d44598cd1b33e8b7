#include "top/seconds.h"

#include <errno.h>
#include <stdlib.h>

/* Each power of two has 32 buckets. Below 64, each time has its own. */
enum { STEP_BITS = 5, STEPS = 1 << STEP_BITS };

static uint32_t bucket_of(tt_time time) {
    int shift = time < 2 * STEPS ? 0 : 63 - __builtin_clzll(time) - STEP_BITS;
    return shift * STEPS + (uint32_t)(time >> shift);
}

static tt_time middle_of(uint32_t bucket) {
    uint32_t shift = bucket < 2 * STEPS ? 0 : bucket / STEPS - 1;
    return ((tt_time)(bucket - shift * STEPS) << shift) + (INT64_C(1) << shift) / 2;
}

static size_t place_of(const struct tt_second *second, uint32_t bucket) {
    size_t low = 0, high = second->buckets.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (second->buckets.items[middle].number < bucket)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int tt_seconds_add(struct tt_seconds *seconds, int64_t number, tt_time duration) {
    struct tt_second *second = &seconds->ring[number % TT_SECONDS_KEPT];
    duration = duration > 0 ? duration : 0;
    if (number < second->number)
        return 0;
    if (number > second->number || !second->buckets.count) {
        second->number = number;
        second->buckets.count = 0;
        second->least = second->most = duration;
    }
    second->least = duration < second->least ? duration : second->least;
    second->most = duration > second->most ? duration : second->most;
    uint32_t bucket = bucket_of(duration);
    size_t place = place_of(second, bucket), count = second->buckets.count;
    if (place == count || second->buckets.items[place].number != bucket) {
        if (!tt_array_push(&second->buckets))
            return -ENOMEM;
        struct tt_bucket *at = second->buckets.items + place;
        memmove(at + 1, at, (count - place) * sizeof *at);
        *at = (struct tt_bucket){bucket, 0};
    }
    second->buckets.items[place].count++;
    return 0;
}

static bool lies_in(const struct tt_second *second, int64_t first, int64_t last) {
    return second->buckets.count && second->number >= first && second->number <= last;
}

bool tt_seconds_has_any(const struct tt_seconds *seconds, int64_t first, int64_t last) {
    for (int i = 0; i < TT_SECONDS_KEPT; i++)
        if (lies_in(&seconds->ring[i], first, last))
            return true;
    return false;
}

struct merged {
    uint64_t total;
    tt_time least, most;
    uint64_t counts[64 * STEPS]; /* valid from the bucket of `least` to that of `most` */
};

/* By nearest rank, as `summary` has it. */
static tt_time percentile(const struct merged *merged, uint64_t percent) {
    uint64_t rank = (merged->total * percent + 99) / 100;
    if (rank == merged->total)
        return merged->most;
    uint32_t bucket = bucket_of(merged->least);
    for (uint64_t seen = merged->counts[bucket]; seen < rank;)
        seen += merged->counts[++bucket];
    tt_time time = middle_of(bucket);
    return time < merged->least ? merged->least : time > merged->most ? merged->most : time;
}

struct tt_figures tt_seconds_figures(const struct tt_seconds *seconds, int64_t first, int64_t last) {
    const struct tt_second *end = seconds->ring + TT_SECONDS_KEPT;
    struct merged merged;
    merged.total = 0;
    merged.least = INT64_MAX;
    merged.most = -1;
    for (const struct tt_second *second = seconds->ring; second < end; second++) {
        if (lies_in(second, first, last)) {
            merged.least = second->least < merged.least ? second->least : merged.least;
            merged.most = second->most > merged.most ? second->most : merged.most;
        }
    }
    if (merged.most < 0)
        return (struct tt_figures){0};
    for (uint32_t bucket = bucket_of(merged.least); bucket <= bucket_of(merged.most); bucket++)
        merged.counts[bucket] = 0;
    for (const struct tt_second *second = seconds->ring; second < end; second++) {
        for (size_t i = 0; lies_in(second, first, last) && i < second->buckets.count; i++) {
            merged.counts[second->buckets.items[i].number] += second->buckets.items[i].count;
            merged.total += second->buckets.items[i].count;
        }
    }
    return (struct tt_figures){merged.total, percentile(&merged, 50), percentile(&merged, 99), merged.most};
}

void tt_seconds_free(struct tt_seconds *seconds) {
    for (int i = 0; i < TT_SECONDS_KEPT; i++)
        free(seconds->ring[i].buckets.items);
}
