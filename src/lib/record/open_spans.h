/* Follows spans through a ring's own blocks, to tell whether an old block holds the begin of one that
 * matters. */
#ifndef TT_RECORD_OPEN_SPANS_H
#define TT_RECORD_OPEN_SPANS_H

#include "record/pool.h"

/* Whether a span that begins in the block is still open at `ticks`. The answer is no if those are more than
 * 16 blocks later, which bounds both the time that this takes and the blocks that are held for a begin. */
bool tt_has_span_open_at(const struct tt_pool *pool, uint32_t block, uint64_t ticks);

#endif
