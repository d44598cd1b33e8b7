#ifndef TT_FORMAT_ANCHOR_H
#define TT_FORMAT_ANCHOR_H

#include <stdint.h>

/* One moment on three clocks. Two of these give the rate of the ticks. */
struct tt_anchor {
    uint64_t ticks;
    uint64_t raw_ns; /* CLOCK_MONOTONIC_RAW */
    int64_t wall_ns; /* CLOCK_REALTIME */
};

#endif
