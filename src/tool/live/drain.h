/* Copies the blocks of a pool that is being written, each once, soon after it is finished. */
#ifndef TT_LIVE_DRAIN_H
#define TT_LIVE_DRAIN_H

#include "base/array.h"
#include "format/block.h"

struct tt_drain_slot {
    uint32_t taken; /* the version, plus one, of the events last copied; or the checksum of a description */
    uint32_t next;  /* the block that its ring went on to last time */
};

/* The block that a ring is filling. */
struct tt_drain_head {
    uint64_t sequence;
    uint32_t index, thread, ring;
};

/* Set the first three, and zero the rest. */
struct tt_drain {
    const struct tt_block *pool;
    uint32_t capacity;
    struct tt_block_sink *sink; /* its failures are for its owner to notice */

    TT_ARRAY(struct tt_drain_slot) slots;
    TT_ARRAY(struct tt_drain_head) heads;
    uint64_t next_sweep_ns;
    uint32_t threads, sweeps_owed;
    uint64_t looks; /* at blocks' headers: what polling has cost */
};

/* Returns 1 if more is waiting, else 0 or -ENOMEM. */
int tt_drain_poll(struct tt_drain *drain, uint64_t now_ns);

/* Copies all the rest, finished or not. Returns 0 or -ENOMEM. */
int tt_drain_finish(struct tt_drain *drain);

void tt_drain_free(struct tt_drain *drain);

/* The second block of every pool describes its process. */
static inline const struct tt_process_info *tt_pool_info(const struct tt_block *pool) {
    return (const struct tt_process_info *)pool[1].words;
}

#endif
