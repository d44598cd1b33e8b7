/* Software counters from the kernel's accounting of a thread, which needs no privilege. */
#ifndef TT_PMU_USAGE_H
#define TT_PMU_USAGE_H

#include "pmu/state.h"

bool tt_pmu_usage_has(const struct tt_pmu_event *event);

/* Whether every counter of the mask is context switches. */
bool tt_pmu_usage_is_switches(const struct tt_pmu_plan *plan, uint32_t mask);

/* Reads the counters of reader->from_usage, and returns those that it could. */
uint32_t tt_pmu_usage_read(struct tt_pmu_reader *reader, uint64_t *counts, struct tt_pmu_times *times);

#endif
