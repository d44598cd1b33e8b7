/* Names whose events depend on the CPU's family: PAPI's presets, ours, and our sets. */
#ifndef TT_PMU_PRESETS_H
#define TT_PMU_PRESETS_H

#include "pmu/formula.h"

/* Returns NULL for an unknown name. A known one may have no formula for the family. */
const struct tt_pmu_preset *tt_pmu_preset_find(const char *name, enum tt_pmu_family family);

/* PAPI's own number for a preset or a native event, which means nothing outside PAPI. */
bool tt_pmu_preset_is_code(const char *name);

/* Returns the set's list, or NULL. */
const char *tt_pmu_set_find(const char *name, enum tt_pmu_family family);

void tt_pmu_preset_list(void (*visit)(void *context, const char *name), void *context);

#endif
