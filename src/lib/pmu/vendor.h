/* Vendors' event names, through libpfm4, which is loaded on first use. */
#ifndef TT_PMU_VENDOR_H
#define TT_PMU_VENDOR_H

#include "pmu/plan.h"

bool tt_pmu_vendor_is_available(void);

/* Sets the type, the configs and the privilege levels. */
bool tt_pmu_vendor_find(const char *name, struct tt_pmu_event *event);

/* Calls `visit` with each EVENT, or EVENT:UMASK, of this CPU. */
void tt_pmu_vendor_list(void (*visit)(void *context, const char *name), void *context);

#endif
