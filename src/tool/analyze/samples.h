/* Times as they are gathered. Short ones repeat a lot, since clocks tick, so once there are many they are
 * counted rather than listed. Nothing is rounded. A zeroed collection is empty. */
#ifndef TT_ANALYZE_SAMPLES_H
#define TT_ANALYZE_SAMPLES_H

#include <errno.h>

#include "analyze/distribution.h"

struct tt_samples {
    uint64_t *tally; /* how often each time below `tally_size` came */
    uint64_t tally_size;
    TT_ARRAY(tt_time) list; /* the other times */

    /* If asked for: the times in the order that they came. Past TT_SAMPLES_IN_ORDER they are thinned evenly.
     */
    bool keeps_order;
    TT_ARRAY(tt_time) in_order;
    uint32_t halvings;
    uint64_t to_pass_over, seed;
};

enum { TT_SAMPLES_IN_ORDER = 1 << 16 };

int tt_samples_add_untallied(struct tt_samples *samples, tt_time time);
int tt_samples_take_in_order(struct tt_samples *samples, tt_time time);

/* Returns 0 or -ENOMEM. */
static inline int tt_samples_add(struct tt_samples *samples, tt_time time) {
    if ((uint64_t)time < samples->tally_size)
        samples->tally[time]++;
    else if (tt_samples_add_untallied(samples, time))
        return -ENOMEM;
    return samples->keeps_order && !samples->to_pass_over-- ? tt_samples_take_in_order(samples, time) : 0;
}

/* Gives the medians of up to `most` consecutive parts, and returns how many. It needs `keeps_order`. */
size_t tt_samples_slice(struct tt_samples *samples, tt_time *medians, size_t most);

/* The distance from `time` to the nearest other time, if that could be one tick of a clock; else 0. */
tt_time tt_samples_grain(const struct tt_samples *samples, tt_time time);

/* There must be a sample. */
tt_time tt_samples_at_rank(struct tt_samples *samples, size_t rank);

void tt_samples_describe(struct tt_samples *samples, struct tt_distribution *distribution);

/* `q` is from 0 to 1. The bounds lie `errors` standard errors of its rank away. There must be a sample. */
struct tt_percentile tt_samples_percentile(struct tt_samples *samples, double q, double errors);

void tt_samples_free(struct tt_samples *samples);

#endif
