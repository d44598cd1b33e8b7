/* What was counted between two readings, scaled where the counters were multiplexed. */
#ifndef TT_PMU_SAMPLE_H
#define TT_PMU_SAMPLE_H

#include "pmu/reader.h"

struct tt_pmu_sample {
    struct tt_pmu_reading reading;
    uint64_t counts[TT_PMU_MAX_COUNTERS];
    struct tt_pmu_times times[TT_PMU_MAX_COUNTERS];
};

static inline void tt_pmu_sample_take(struct tt_pmu_reader *reader, struct tt_pmu_sample *sample) {
    sample->reading = tt_pmu_read(reader, sample->counts, sample->times);
}

/* The sum of any number of intervals. A zeroed one is empty. */
struct tt_pmu_totals {
    uint32_t seen; /* valid at both ends of some interval */
    uint32_t lost; /* not valid at both ends of some interval */
    int64_t counts[TT_PMU_MAX_COUNTERS];
    uint64_t running_ns[TT_PMU_MAX_COUNTERS], waiting_ns[TT_PMU_MAX_COUNTERS];
};

/* `wall_ns` is the interval's length. It stands in for the enabled time where a sample has no times. */
void tt_pmu_totals_add(struct tt_pmu_totals *totals, const struct tt_pmu_sample *before,
                       const struct tt_pmu_sample *after, uint64_t wall_ns);

enum tt_pmu_quality { TT_PMU_EXACT, TT_PMU_SCALED, TT_PMU_NOT_COUNTED };

/* Gives a counter's total, scaled up if it ran for only part of the time; 0 if it was not counted. */
enum tt_pmu_quality tt_pmu_totals_get(const struct tt_pmu_totals *totals, int index, uint64_t *count);

#endif
