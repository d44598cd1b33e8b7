/* Why perf_event_open refused an event, and what to do. Safe in a signal handler. */
#ifndef TT_PMU_REFUSAL_H
#define TT_PMU_REFUSAL_H

#include "pmu/plan.h"

/* Writes "cause; remedy", or only a cause, which has no semicolon. */
void tt_pmu_refusal_describe(char problem[TT_PMU_PROBLEM_SIZE], const struct tt_pmu_event *event, int error,
                             bool has_pmu);

#endif
