/* TIMETRACE_FUNCTIONS=auto: mutes the functions that prove short and frequent. It learns from blocks that are
 * about to be finished, so the hooks themselves count and time nothing. docs/functions.md gives the rules. */
#ifndef TT_RECORD_FREQUENT_H
#define TT_RECORD_FREQUENT_H

#include "record/traced.h"

/* Whether the next full block is worth a look. */
bool tt_frequent_is_due(void);

/* For a block of the calling thread's, with signals blocked. It passes if another thread is at it. */
void tt_frequent_examine(struct tt_pool *pool, const struct tt_block *block, double ticks_per_ns);

/* In a forked child, where that thread does not exist. */
void tt_frequent_forget_lock(void);

#endif
