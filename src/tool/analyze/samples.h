/* Times as they are gathered. Short ones repeat a lot, since clocks tick, so once there are many they are
 * counted rather than listed. Nothing is rounded. A zeroed collection is empty. */
#ifndef TT_ANALYZE_SAMPLES_H
#define TT_ANALYZE_SAMPLES_H

#include "analyze/distribution.h"

struct tt_samples {
    uint64_t *tally; /* how often each time below `tally_size` came */
    uint64_t tally_size;
    TT_ARRAY(tt_time) list; /* the other times */
    bool keeps_order;       /* all are listed, in the order that they came */
};

int tt_samples_make_room(struct tt_samples *samples);

/* Returns 0 or -ENOMEM. */
static inline int tt_samples_add(struct tt_samples *samples, tt_time time) {
    if ((uint64_t)time >= samples->tally_size && samples->list.count == samples->list.capacity) {
        int status = tt_samples_make_room(samples);
        if (status)
            return status;
    }
    if ((uint64_t)time < samples->tally_size)
        samples->tally[time]++;
    else
        samples->list.items[samples->list.count++] = time;
    return 0;
}

/* Gives the medians of up to `most` consecutive parts, and returns how many. It needs `keeps_order`. */
size_t tt_samples_slice(struct tt_samples *samples, tt_time *medians, size_t most);

/* The distance from `time` to the nearest other time, if that could be one tick of a clock; else 0. It needs
 * `keeps_order`. */
tt_time tt_samples_grain(const struct tt_samples *samples, tt_time time);

/* Both of these lose the order. There must be a sample for the first. */
tt_time tt_samples_at_rank(struct tt_samples *samples, size_t rank);
void tt_samples_describe(struct tt_samples *samples, struct tt_distribution *distribution);

/* `q` is from 0 to 1. The bounds lie `errors` standard errors of its rank away. It needs `keeps_order` and a
 * sample, and loses the order. */
struct tt_percentile tt_samples_percentile(struct tt_samples *samples, double q, double errors);

void tt_samples_free(struct tt_samples *samples);

#endif
