#include "record/pool.h"

#include "base/assert.h"
#include "base/signals.h"

/* Takes up to `count` from a budget, but leaves `reserve`. */
static uint32_t draw(uint32_t *budget, uint32_t count, uint32_t reserve) {
    uint32_t left = __atomic_load_n(budget, __ATOMIC_RELAXED), drawn;
    do {
        uint32_t available = left > reserve ? left - reserve : 0;
        drawn = available < count ? available : count;
    } while (drawn && !__atomic_compare_exchange_n(budget, &left, left - drawn, true, __ATOMIC_RELAXED,
                                                   __ATOMIC_RELAXED));
    return drawn;
}

/* The budgets add up to the capacity, so a caller that has drawn `count` cannot run off the end. Blocks are
 * backed before they are claimed: a hole below `blocks_in_use` would be SIGBUS for whoever reads the pool. */
static uint32_t take_untouched(struct tt_pool *pool, uint32_t count) {
    uint32_t first = __atomic_load_n(&pool->untouched, __ATOMIC_RELAXED), end;
    do {
        end = first + count;
        TT_ASSERT(end <= pool->capacity);
        if (!tt_pool_back(pool, first, count))
            return 0;
    } while (!__atomic_compare_exchange_n(&pool->untouched, &first, end, false, __ATOMIC_ACQ_REL,
                                          __ATOMIC_RELAXED));
    uint32_t *in_use = &((struct tt_file_header *)pool->blocks)->blocks_in_use;
    uint32_t known = __atomic_load_n(in_use, __ATOMIC_RELAXED);
    while (known < end &&
           !__atomic_compare_exchange_n(in_use, &known, end, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return first;
}

static uint32_t reserve_of(const struct tt_pool *pool, bool is_first) {
    return is_first ? 0 : pool->ring_share / 16;
}

static bool is_empty(const struct tt_block_queue *queue) {
    return !__atomic_load_n(&queue->first, __ATOMIC_RELAXED);
}

bool tt_pool_has_blocks(const struct tt_pool *pool, bool is_first) {
    return __atomic_load_n(&pool->ring_left, __ATOMIC_RELAXED) > reserve_of(pool, is_first) ||
           !is_empty(&pool->unused) || !is_empty(&pool->retired);
}

static void push(struct tt_pool *pool, uint32_t *list, uint32_t block) {
    pool->links[block].next = *list;
    *list = block;
}

void tt_pool_put(struct tt_pool *pool, struct tt_block_queue *queue, uint32_t block) {
    TT_ASSERT(block && block < pool->capacity);
    tt_lock_take(&pool->lock);
    pool->links[block].behind = 0;
    if (queue->first)
        pool->links[queue->last].behind = block;
    else
        __atomic_store_n(&queue->first, block, __ATOMIC_RELAXED);
    queue->last = block;
    tt_lock_release(&pool->lock);
}

static uint32_t take_queued(struct tt_pool *pool, struct tt_block_queue *queue, uint32_t count,
                            uint32_t *list) {
    if (is_empty(queue))
        return 0;
    sigset_t signals;
    uint32_t taken = 0, rest = *list;
    tt_signals_block(&signals);
    tt_lock_take(&pool->lock);
    for (; taken < count && queue->first; taken++) {
        struct tt_link *link = &pool->links[queue->first];
        link->next = rest;
        *list = queue->first;
        list = &link->next;
        __atomic_store_n(&queue->first, link->behind, __ATOMIC_RELAXED);
    }
    tt_lock_release(&pool->lock);
    tt_signals_restore(&signals);
    return taken;
}

uint32_t tt_pool_take(struct tt_pool *pool, uint32_t count, bool is_first, uint32_t *list) {
    uint32_t taken = take_queued(pool, &pool->unused, count, list);
    uint32_t fresh = draw(&pool->ring_left, count - taken, reserve_of(pool, is_first));
    uint32_t first = fresh ? take_untouched(pool, fresh) : 0;
    if (fresh && !first) {
        /* Trying again at every block would cost each thread a failed system call. Where a large step has
         * failed there may still be room for new threads' first blocks. */
        draw(&pool->ring_left, UINT32_MAX, reserve_of(pool, is_first));
        tt_pool_flag(pool, TT_PROCESS_NO_SPACE);
        fresh = 0;
    }
    taken += fresh;
    while (fresh--)
        push(pool, list, first + fresh);
    if (!taken && (taken = take_queued(pool, &pool->retired, count, list)))
        tt_pool_flag(pool, TT_PROCESS_REUSED_BLOCKS);
    return taken;
}

uint32_t tt_pool_take_catalog(struct tt_pool *pool) {
    if (!draw(&pool->catalog_left, 1, 0))
        return 0;
    uint32_t block = take_untouched(pool, 1);
    if (!block) {
        __atomic_store_n(&pool->catalog_left, 0, __ATOMIC_RELAXED);
        tt_pool_flag(pool, TT_PROCESS_NO_SPACE);
    }
    return block;
}
