#ifndef TT_FORMAT_ANCHOR_H
#define TT_FORMAT_ANCHOR_H

#include <stdbool.h>
#include <stdint.h>

/* One moment on three clocks. Two of these give the rate of the ticks. */
struct tt_anchor {
    uint64_t ticks;
    uint64_t raw_ns; /* CLOCK_MONOTONIC_RAW */
    int64_t wall_ns; /* CLOCK_REALTIME */
};

enum { TT_ANCHOR_WORDS = sizeof(struct tt_anchor) / sizeof(uint32_t), TT_LEAST_STEP_NS = 1000000 };

static inline int64_t tt_anchor_offset(struct tt_anchor anchor) {
    return anchor.wall_ns - (int64_t)anchor.raw_ns;
}

/* Whether the wall clock has drifted too far in this time for NTP, which slews it by less than a thousandth.
 */
static inline bool tt_is_step(double drift_ns, double elapsed_ns) {
    return __builtin_fabs(drift_ns) > TT_LEAST_STEP_NS + elapsed_ns / 1000;
}

#endif
