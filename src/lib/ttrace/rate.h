/* The rate of a process's clock, from its anchors. */
#ifndef TT_TTRACE_RATE_H
#define TT_TTRACE_RATE_H

#include <stdbool.h>
#include <stddef.h>

#include "format/anchor.h"

struct tt_rate {
    double ticks_per_second; /* 0 if the anchors do not tell */
    uint64_t measured_ns;
    bool has_jumped; /* the ticks parted from the kernel's clock between two anchors; that stretch is not used
                      */
};

/* Sorts the anchors by time. */
struct tt_rate tt_rate_from_anchors(struct tt_anchor *anchors, size_t count);

#endif
