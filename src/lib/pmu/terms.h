/* perf's PMU/TERM,TERM=VALUE/ form, and the events that sysfs names. */
#ifndef TT_PMU_TERMS_H
#define TT_PMU_TERMS_H

#include "pmu/machine.h"

/* Reads "r412e" or "r0x412e". */
bool tt_pmu_terms_parse_raw(const char *text, uint64_t *config);

/* Sets the type and the configs, and copies the value of a name= term to `label`. It changes `terms`.
 * Returns 0, or -EINVAL with the message set, or -ENODEV with none for the PMU of another kind of core. */
int tt_pmu_terms_encode(const struct tt_pmu_machine *machine, const char *pmu, char *terms,
                        struct tt_pmu_event *event, char label[TT_PMU_LABEL_SIZE]);

/* Encodes an event that sysfs names, from that PMU, or if it is NULL from any, the cores' first. */
bool tt_pmu_terms_find(const struct tt_pmu_machine *machine, const char *pmu, const char *name,
                       struct tt_pmu_event *event);

#endif
