/* A pinned block is not reused. When its ring comes round to it, it leaves the ring with TT_BLOCK_KEPT, and
 * its last pin then gives it back to the pool. Only the ring's thread changes a block's pins, but a signal
 * handler may interrupt it, so each change is one instruction. */
#ifndef TT_RECORD_PINS_H
#define TT_RECORD_PINS_H

#include "base/assert.h"
#include "record/pool.h"

enum tt_unpinned {
    TT_UNPINNED_DISCARD, /* its events go */
    TT_UNPINNED_RETIRE,  /* they stay readable until the pool needs the block */
};

static inline void tt_pin_add(struct tt_pool *pool, uint32_t block) {
    __atomic_fetch_add(&pool->links[block].pins, 1, __ATOMIC_RELAXED);
}

/* Call it with signals blocked. */
static inline void tt_pin_release(struct tt_pool *pool, uint32_t index, enum tt_unpinned fate) {
    struct tt_block *block = &pool->blocks[index];
    TT_ASSERT(pool->links[index].pins);
    if (__atomic_sub_fetch(&pool->links[index].pins, 1, __ATOMIC_RELAXED) || !(block->flags & TT_BLOCK_KEPT))
        return;
    if (fate == TT_UNPINNED_DISCARD) {
        tt_block_withdraw(block);
        __atomic_store_n(&block->sequence, 0, __ATOMIC_RELAXED);
        tt_block_publish(block);
    }
    tt_pool_put(pool, fate == TT_UNPINNED_DISCARD ? &pool->unused : &pool->retired, index);
}

#endif
