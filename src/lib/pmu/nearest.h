/* Finds the known name that is nearest to a mistyped one. */
#ifndef TT_PMU_NEAREST_H
#define TT_PMU_NEAREST_H

#include "pmu/plan.h"

/* Set `wanted` and zero the rest. */
struct tt_pmu_nearest {
    const char *wanted;
    size_t distance;
    char name[TT_PMU_LABEL_SIZE];
};

/* Offers a known name to the struct tt_pmu_nearest at `context`. */
void tt_pmu_nearest_offer(void *context, const char *name);

/* How many letters differ, or `enough` if it is no fewer. */
size_t tt_pmu_nearest_distance(const char *wanted, const char *known, size_t enough);

/* Sets the message `unknown KIND "wanted" (did you mean NAME?)`, and returns -EINVAL. */
int tt_pmu_nearest_fail(const struct tt_pmu_nearest *nearest, const char *kind);

#endif
