/* Names whose events depend on the CPU's family: PAPI's presets, ours, and our sets. */
#ifndef TT_PMU_PRESETS_H
#define TT_PMU_PRESETS_H

#include "pmu/machine.h"

/* A formula is a sum of terms with spaces between them: [-][FACTOR*][W*]EVENT. W is the pipeline's width as
 * sysfs gives it, and EVENT is a generic name, a raw code, or the name of a core's event in sysfs. */
struct tt_pmu_formula {
    enum tt_pmu_family families;
    const char *text;
};

struct tt_pmu_preset {
    const char *name;
    enum tt_pmu_role role;
    const char *meaning;
    struct tt_pmu_formula formulas[7]; /* the first that applies is used; a zeroed one ends them */
};

/* Returns NULL for an unknown name. Those of PAPI's that no CPU here matches have no formulas. */
const struct tt_pmu_preset *tt_pmu_preset_find(const char *name);

/* PAPI's own number for a preset or a native event, which means nothing outside PAPI. */
bool tt_pmu_preset_is_code(const char *name);

/* Returns the set's list, or NULL. */
const char *tt_pmu_set_find(const char *name, enum tt_pmu_family family);

void tt_pmu_preset_list(void (*visit)(void *context, const char *name), void *context);

#endif
