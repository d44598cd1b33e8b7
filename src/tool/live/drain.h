/* Decides when a copier takes the blocks of a pool that is being written: each soon after it is finished, at
 * a cost that follows what was written rather than the size of the pool. */
#ifndef TT_LIVE_DRAIN_H
#define TT_LIVE_DRAIN_H

#include "base/array.h"
#include "format/copier.h"

/* The block that a ring is filling. */
struct tt_drain_head {
    uint64_t sequence;
    uint32_t index, thread, ring;
};

struct tt_drain {
    struct tt_copier copier;
    struct tt_block scratch;
    TT_ARRAY(uint32_t) successors; /* by block in use: the block that its ring went on to last time */
    TT_ARRAY(struct tt_drain_head) heads;
    uint64_t next_sweep_ns;
    uint32_t threads, sweeps_owed;
    uint64_t looks; /* at blocks' headers: what polling has cost */
};

/* The sink's failures are for its owner to notice. Returns 0 or -ENOMEM; free it either way. */
int tt_drain_open(struct tt_drain *drain, const struct tt_block *pool, uint32_t capacity,
                  struct tt_block_sink *sink);

/* Returns 1 if more is waiting, else 0 or -ENOMEM. */
int tt_drain_poll(struct tt_drain *drain, uint64_t now_ns);

/* Copies all the rest, finished or not. */
void tt_drain_finish(struct tt_drain *drain);

void tt_drain_free(struct tt_drain *drain);

/* The second block of every pool describes its process. */
enum { TT_POOL_PROCESS_BLOCK = 1 };

static inline const struct tt_process_info *tt_pool_info(const struct tt_block *pool) {
    return (const struct tt_process_info *)pool[TT_POOL_PROCESS_BLOCK].words;
}

#endif
