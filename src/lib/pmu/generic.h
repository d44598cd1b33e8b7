/* The events that the kernel defines for every CPU, by perf's names and by the kernel's constants. */
#ifndef TT_PMU_GENERIC_H
#define TT_PMU_GENERIC_H

#include "pmu/machine.h"

/* A software event that older kernel headers lack. */
enum { TT_PMU_CGROUP_SWITCHES = 11 };

/* Sets the type and the config. Case does not matter. */
bool tt_pmu_generic_find(const char *name, struct tt_pmu_event *event);

/* Calls `visit` with each name and constant. */
void tt_pmu_generic_list(void (*visit)(void *context, const char *name), void *context);

/* Sets the role and the meaning of a counter that is this event. */
void tt_pmu_generic_explain(const struct tt_pmu_event *event, enum tt_pmu_family family,
                            struct tt_pmu_counter *counter);

/* The name in sysfs of the Arm event behind a generic one, or NULL. */
const char *tt_pmu_generic_arm_name(const struct tt_pmu_event *event);

#endif
