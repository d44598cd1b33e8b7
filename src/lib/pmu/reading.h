/* What a read of counters gives beside the counts. */
#ifndef TT_PMU_READING_H
#define TT_PMU_READING_H

#include <stdint.h>

/* Cumulative nanoseconds. A counter ran for all of an interval if both grew alike, even by 0. */
struct tt_pmu_times {
    uint64_t enabled, running;
};

struct tt_pmu_reading {
    uint32_t valid; /* bit i: counts[i] is good. Bits go for good if the program closes our descriptors. */
    uint32_t has_times; /* once set, it is set in every later reading. Until then every counter has run
                           without a break, and `times` holds nothing of use. */
};

#endif
