/* The stretches of time in which layers were dropped, as catalogs tell of them. */
#ifndef TT_TTRACE_LAPSES_H
#define TT_TTRACE_LAPSES_H

#include "format/records.h"
#include "read/source.h"

/* A zeroed one is empty. */
struct tt_lapse_lists {
    TT_ARRAY(struct tt_lapse) by_source[TT_LAYER_SOURCES];
};

/* Passes over any record but a LAPSE. Returns 0 or -ENOMEM. */
int tt_lapses_read(struct tt_lapse_lists *lists, const struct tt_record *record);

/* Sorts them, joins those that touch, and returns how many are left. */
size_t tt_lapses_join(struct tt_lapse *lapses, size_t count);

/* The same for each list. */
void tt_lapses_settle(struct tt_lapse_lists *lists);

/* Gives the process its own lapses and those of the whole file, which must be settled. Returns 0 or -ENOMEM.
 */
int tt_lapses_give(struct tt_process *process, struct tt_lapse_lists *own,
                   const struct tt_lapse_lists *shared);

void tt_lapses_free(struct tt_lapse_lists *lists);

#endif
