/* Divides a plan's counters into passes that fit the PMU. */
#ifndef TT_PMU_SCHEDULE_H
#define TT_PMU_SCHEDULE_H

#include "pmu/machine.h"

/* Tries each counter, and gives it a pass or a problem. */
void tt_pmu_plan_schedule(struct tt_pmu_plan *plan, const struct tt_pmu_machine *machine);

#endif
