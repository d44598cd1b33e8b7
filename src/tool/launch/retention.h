/* Which blocks a bounded file holds. A block of events or layers is *recent* at first. When room is needed
 * the one that ends earliest *ages*: it is kept, and flagged so that statistics leave it out, if it bears on
 * a wanted request, and is else dropped. Kept blocks may take half of the file; beyond that the request of
 * the lowest standing is given up. Memory is about 130 bytes a slot. */
#ifndef TT_LAUNCH_RETENTION_H
#define TT_LAUNCH_RETENTION_H

#include "base/heap.h"
#include "launch/owners.h"
#include "launch/wanted.h"

struct tt_retention {
    struct tt_wanted wanted;
    struct tt_slots slots;
    struct tt_owners owners;
    struct tt_map slots_by_key;
    tt_heap recent;     /* by when each ends; a block that has grown is put right when it comes first */
    int64_t horizon_ns; /* where the last block to age ended; nothing later has been dropped */
    uint64_t dropped;   /* blocks */
};

/* It must be zeroed. Returns 0 or -errno; free it either way. */
int tt_retention_open(struct tt_retention *retention, int fd, uint64_t most_bytes);

/* Tells a block from all others. Those of a ring have consecutive keys. */
uint64_t tt_retention_key(const struct tt_block *block);

/* Writes the block to a slot of its own, at the cost of others. Returns 0 if none can make way. */
uint32_t tt_retention_add(struct tt_retention *retention, struct tt_block *block);

/* Stores a block of events or layers, in place of a shorter copy if there is one. The owner must be running.
 */
void tt_retention_put(struct tt_retention *retention, struct tt_owner *owner, struct tt_block *block,
                      struct tt_coverage coverage);

/* Ages the blocks that came after later ones had aged. */
void tt_retention_age_stragglers(struct tt_retention *retention);

void tt_retention_free(struct tt_retention *retention);

#endif
