/* Opens a plan's events in groups: for a reader (see reader.h), or to try them. */
#ifndef TT_PMU_GROUPS_H
#define TT_PMU_GROUPS_H

#include "pmu/plan.h"

/* Whether these counters, all of one pass, open and get onto the PMU together. Returns 0 or -errno. */
int tt_pmu_try(const struct tt_pmu_plan *plan, uint32_t mask);

#endif
