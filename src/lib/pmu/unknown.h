/* A name that this machine does not know: a mistake, or the name of another CPU's event. */
#ifndef TT_PMU_UNKNOWN_H
#define TT_PMU_UNKNOWN_H

#include "pmu/machine.h"

/* For another CPU's event, returns why it is unavailable. For a mistake, returns NULL with the message set.
 */
const char *tt_pmu_unknown_explain(const struct tt_pmu_machine *machine, const char *name);

#endif
