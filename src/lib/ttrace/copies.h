/* A store in memory, for blocks copied from a live pool. Copying comes first and indexing afterwards, since
 * the pool's threads may be about to reuse the next block. Each copy is only as long as it needs to be. */
#ifndef TT_TTRACE_COPIES_H
#define TT_TTRACE_COPIES_H

#include "format/block.h"
#include "ttrace/index.h"

struct tt_copies {
    struct tt_store store;
    struct tt_block_sink sink; /* put the blocks here */
    struct tt_index *index;
    TT_ARRAY(char) bytes;
    size_t bytes_indexed;
};

/* The store belongs to the index. Returns NULL when memory runs out. */
struct tt_copies *tt_copies_create(struct tt_index *index, const char *name);

/* Adds the blocks that have come since the last call to the index. */
int tt_copies_add_to_index(struct tt_copies *copies);

/* Drops the blocks that are in the index, once none of them will be fetched again: see forget.h. */
void tt_copies_forget(struct tt_copies *copies);

#endif
