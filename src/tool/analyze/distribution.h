/* The exact figures that describe a collection of times. */
#ifndef TT_ANALYZE_DISTRIBUTION_H
#define TT_ANALYZE_DISTRIBUTION_H

#include "base/array.h"
#include "read/event.h"

enum { TT_DISTRIBUTION_BINS = 24 };

/* With a count of 0, all of it is 0. */
struct tt_distribution {
    uint64_t count;
    tt_time min, median, p90, p99, p999, max;
    double mean, total; /* in the unit of tt_time */
    /* From min to max on a logarithmic scale: see tt_distribution_edge(). */
    uint32_t bins[TT_DISTRIBUTION_BINS];
};

/* A percentile, and the times between which chance alone could have put it. */
struct tt_percentile {
    tt_time low, time, high;
    tt_time grain; /* the tick of the clock, as far as the times around it show it; or 0 */
};

/* Where a bin starts, in the unit of tt_time. Edge 0 is min, and edge TT_DISTRIBUTION_BINS is max. */
double tt_distribution_edge(const struct tt_distribution *distribution, int bin);

#endif
