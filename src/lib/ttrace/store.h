/* A store holds blocks that no longer change, and gives any of them back: a saved file (saved.h), or copies
 * taken from a live pool (copies.h). It tells an index of each block once. Any number of threads may fetch at
 * once, as long as nothing is being added. */
#ifndef TT_TTRACE_STORE_H
#define TT_TTRACE_STORE_H

#include "format/layout.h"

/* Where a block is in its store, and how to know it again. */
struct tt_block_place {
    uint64_t offset;
    uint32_t checksum;
    uint32_t used;
};

struct tt_block_fetch {
    const struct tt_block_place *place;
    struct tt_block *block;
};

enum { TT_LONGEST_ROW = 16 };

struct tt_store {
    /* Fills in only tt_block_size(place->used) bytes. Returns 0, or -errno with the message set. */
    int (*fetch)(const struct tt_store *store, const struct tt_block_place *place, struct tt_block *block);
    /* Or NULL. Fetches whole blocks whose offsets are a block apart, in one step. Returns false, with no
     * message, if any of them failed. */
    bool (*fetch_row)(const struct tt_store *store, const struct tt_block_fetch *fetches, size_t count);
    void (*close)(struct tt_store *store);
    const char *name;
    bool is_damaged; /* so a block that is missing was not necessarily overwritten */
};

#endif
