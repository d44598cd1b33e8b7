/* Vendors' event names, through libpfm4, which is loaded on first use. */
#ifndef TT_PMU_VENDOR_H
#define TT_PMU_VENDOR_H

#include "pmu/nearest.h"

bool tt_pmu_vendor_is_available(void);

/* Sets the type, the configs and the privilege levels. */
bool tt_pmu_vendor_find(const char *name, struct tt_pmu_event *event);

/* Calls `visit` with each EVENT, or EVENT:UMASK, of this CPU. */
void tt_pmu_vendor_list(void (*visit)(void *context, const char *name), void *context);

/* Whose event a name is. A misspelt one has an event that is known or nearly so, but is no CPU's as a whole.
 */
enum tt_pmu_vendor_match { TT_PMU_NO_CPUS, TT_PMU_MISSPELT, TT_PMU_OTHER_CPUS, TT_PMU_THIS_CPUS };

/* Looks in the tables of every CPU, and offers `nearest` the names that are like this one. */
enum tt_pmu_vendor_match tt_pmu_vendor_match(const char *name, struct tt_pmu_nearest *nearest);

#endif
