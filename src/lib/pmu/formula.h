/* A name, and the events that make it up on each family of CPUs. */
#ifndef TT_PMU_FORMULA_H
#define TT_PMU_FORMULA_H

#include "pmu/machine.h"

/* A formula is a sum of terms with spaces between them: [-][FACTOR*][W*]EVENT. W is the pipeline's width in
 * slots, and EVENT is a generic name, a raw code, or the name of a core's event in sysfs. */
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

/* The formula that applies to the family, or NULL. */
static inline const char *tt_pmu_preset_formula(const struct tt_pmu_preset *preset,
                                                enum tt_pmu_family family) {
    const struct tt_pmu_formula *formula = preset->formulas;
    while (formula->text && !(formula->families & family))
        formula++;
    return formula->text;
}

#endif
