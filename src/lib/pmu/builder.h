/* Makes a plan for this machine. */
#ifndef TT_PMU_BUILDER_H
#define TT_PMU_BUILDER_H

#include "pmu/plan.h"

/* A NULL or empty list means TIMETRACE_COUNTERS, else KPROF_COUNTER_FILE, else KPROF_COUNTER_CONF, else what
 * this machine can count of the usual events. Returns 0, even if nothing can count, or -errno with the
 * message set for a list that cannot be understood. It allocates and may load libpfm4. Release with free().
 */
int tt_pmu_plan_create(struct tt_pmu_plan **plan, const char *list);

/* Whether one of those variables is set. */
bool tt_pmu_plan_has_variable(void);

#endif
