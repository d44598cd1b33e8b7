/* Turns one entry of a list into a counter. These fill in a zeroed counter, all but what trying it shows.
 * They return 0, also for an event that this CPU lacks, or -EINVAL with the message set. */
#ifndef TT_PMU_NAMES_H
#define TT_PMU_NAMES_H

#include "pmu/machine.h"

/* Any name but a set's. It is shorter than a label, and becomes the label. */
int tt_pmu_name_encode(const struct tt_pmu_machine *machine, const char *name,
                       struct tt_pmu_counter *counter);

/* κProf's: a type by constant, letter or number, and a value by constant or number. It sets no label. */
int tt_pmu_name_encode_typed(const struct tt_pmu_machine *machine, const char *type, const char *value,
                             struct tt_pmu_counter *counter);

#endif
