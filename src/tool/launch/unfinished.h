/* The waits that a process's threads were still in when it ended, or are in now. */
#ifndef TT_LAUNCH_UNFINISHED_H
#define TT_LAUNCH_UNFINISHED_H

#include "format/block.h"

/* Reads the posts (format/waits.h) in a mapped pool of `count` blocks, and gives the sink a block of events
 * for each wait, which ends at the ticks `now`. */
void tt_unfinished_put(const struct tt_block *pool, uint32_t count, uint64_t now, struct tt_block_sink *sink);

#endif
