/* Reads a list of counters into a plan, for this machine or another. */
#ifndef TT_PMU_LIST_H
#define TT_PMU_LIST_H

#include "pmu/machine.h"

/* Appends the list's counters, encoded for the machine, and opens nothing. `origin` names the list in
 * messages, or is NULL. Returns 0, or -errno with the message set. */
int tt_pmu_plan_parse(struct tt_pmu_plan *plan, const struct tt_pmu_machine *machine, const char *list,
                      const char *origin);

/* The same for the bytes of a file, which may be UTF-16. */
int tt_pmu_plan_parse_bytes(struct tt_pmu_plan *plan, const struct tt_pmu_machine *machine, const char *bytes,
                            size_t size, const char *path);

#endif
