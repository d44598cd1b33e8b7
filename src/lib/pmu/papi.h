/* PAPI's presets. */
#ifndef TT_PMU_PAPI_H
#define TT_PMU_PAPI_H

#include "pmu/formula.h"

/* A name has a row for each meaning that it takes. */
extern const struct tt_pmu_preset tt_pmu_papi_presets[];
extern const size_t tt_pmu_papi_preset_count;

/* Calls `visit` with the names of the rest, which no CPU that we know matches. */
void tt_pmu_papi_list_unmatched(void (*visit)(void *context, const char *name), void *context);

#endif
