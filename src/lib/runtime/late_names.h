/* Names that running threads have got from pthread_setname_np() since their first event. Nothing tells the
 * library of one, so it asks /proc. Each name goes in a block of its own, with no events, as if from one more
 * ring of that thread. A thread that exits records its own: see thread.c. Both calls are safe in a signal
 * handler, and belong after tt_process_enter(). */
#ifndef TT_RUNTIME_LATE_NAMES_H
#define TT_RUNTIME_LATE_NAMES_H

#include "record/pool.h"

/* For a dump. Returns what the sink does. */
int tt_late_names_put(struct tt_pool *pool, struct tt_block_sink *sink, struct tt_block *scratch);

/* For a live file, once, as the process exits. */
void tt_late_names_store(struct tt_pool *pool);

#endif
