/* Which events of a kept block to show. A block is kept whole, but only for the slow intervals in it, and the
 * recorder may since have let some of those go. */
#ifndef TT_TTRACE_KEPT_H
#define TT_TTRACE_KEPT_H

#include "ttrace/entry.h"

/* Adds the intervals of a thread's entries, if any of them is kept. `scratch` is overwritten. */
int tt_kept_find(struct tt_indexed_thread *thread, const struct tt_entry *first, const struct tt_entry *end,
                 struct tt_block *scratch);

/* A thread with no intervals, such as one of an exported trace, shows all of its kept blocks. */
bool tt_kept_covers(const struct tt_indexed_thread *thread, uint64_t ticks);

#endif
