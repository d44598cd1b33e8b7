/* Counts per step, from the totals that events carry. */
#ifndef TT_TTRACE_COUNTS_H
#define TT_TTRACE_COUNTS_H

#include "ttrace/descriptions.h"

/* A thread's counters as of its previous event. */
struct tt_counter_totals {
    uint32_t valid;
    bool has_times;
    uint64_t counts[TT_MAX_COUNTERS], enabled[TT_MAX_COUNTERS], running[TT_MAX_COUNTERS];
};

/* Fills in the counts since the thread's previous event, from the record whose contents start at `words`.
 * `*totals` is allocated when it is first needed. Returns 1 if any is known, 0 if none is, or -ENOMEM. */
int tt_counts_read(const struct tt_described_process *described, struct tt_counter_totals **totals,
                   const uint32_t *words, struct tt_counts *counts);

#endif
