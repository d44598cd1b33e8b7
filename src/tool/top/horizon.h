/* Makes each poll of a live pool a cut at one moment, the *horizon*.
 *
 * A poll copies one thread's blocks after another's, so it may hold the end of a request and not yet its
 * begin. All that was recorded before the poll began is there, though. So events after that moment are left
 * for the next poll: the copier brings an unfinished block again, and a finished one is held here until then.
 *
 * It also passes over blocks that have not grown, and counts those that a ring reused before they were read.
 */
#ifndef TT_TOP_HORIZON_H
#define TT_TOP_HORIZON_H

#include "base/array.h"
#include "base/map.h"
#include "format/block.h"

struct tt_waiting_block;

struct tt_horizon {
    struct tt_block_sink sink; /* put a poll's blocks here */
    struct tt_block_sink *next;
    TT_ARRAY(struct tt_waiting_block *) held;
    struct tt_map progress; /* by process, thread and ring: how far `next` has got */
    bool has_history;       /* blocks were released before, so a new ring should come from its start */
    double missed_events;   /* an estimate, from the missed blocks' neighbours */
};

/* Descriptions go to `next` at once, and events when they are released. */
void tt_horizon_open(struct tt_horizon *horizon, struct tt_block_sink *next);

/* After a poll. `ticks` is the process's clock from before it, or NULL if there will be no other poll.
 * Returns 0 or -errno. */
int tt_horizon_release(struct tt_horizon *horizon, const uint64_t *ticks);

void tt_horizon_close(struct tt_horizon *horizon);

#endif
