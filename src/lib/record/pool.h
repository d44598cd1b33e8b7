/* The pool: a process's blocks, laid out as a live .ttrace file. Every call is safe in a signal handler. A
 * block is known by its index; 0 is the file header, and so means none.
 *
 * Every block below `untouched` is backed by memory, and has one holder: a ring, a pin, the catalog, or one
 * of the two queues. Those from `untouched` on are zero, and mapped only up to `mapped`. A fresh block is
 * paid for from `ring_left` or `catalog_left` before it is taken, and the two never add up to more than is
 * untouched. Taking one is lock-free; the lock is for growing the mappings, and for the queues. */
#ifndef TT_RECORD_POOL_H
#define TT_RECORD_POOL_H

#include "base/lock.h"
#include "format/block.h"
#include "record/range.h"

/* Catalogs have this much beside the rings' share, so that full rings cannot keep a new call site out. */
enum { TT_POOL_CATALOG_BLOCKS = 4096 };

/* What only the block's owner needs to know, kept out of the file. */
struct tt_link {
    uint32_t next, previous;
    uint32_t pins;   /* slow intervals that need the block */
    uint32_t behind; /* the next block in its queue */
};

/* Blocks that wait for a ring, oldest first. */
struct tt_block_queue {
    uint32_t first, last;
};

/* A page that is zero in a forked child. */
struct tt_pool_claim {
    bool is_ours;
    struct tt_lock leaving; /* for the threads of a child that find the pool is their parent's */
};

struct tt_pool {
    struct tt_block *blocks;
    uint32_t capacity;
    bool is_file;
    uint64_t id;
    struct tt_process_info *info;
    struct tt_link *links;
    struct tt_pool_claim *claim;

    struct tt_lock lock;
    struct tt_range block_range;
    struct tt_range private_range; /* the claim, this structure, and the links */
    uint32_t mapped;
    bool is_disconnected;

    uint32_t untouched;             /* the first block never handed out */
    uint32_t ring_share, ring_left; /* how many the rings may have, and may still take */
    uint32_t catalog_left;
    uint32_t catalog; /* the newest; older ones follow from `previous` */
    struct tt_block_queue unused;
    struct tt_block_queue retired; /* they hold exited threads' events */
    uint64_t anchor_ticks, anchor_interval;
    int64_t offset_after_jump; /* these two are for readings.c */
    uint32_t jumps;

    /* For record/heritage.h. Sites numbered below `inherited` may be missing from the catalog. */
    uint32_t inherited;
    int32_t events_until_adoption;
    uint32_t *adopted; /* a bit for each site */

    uint32_t held; /* blocks: see hold.h */
};

/* `fd` is an empty file to keep the blocks in, or -1. Returns 0 or -errno, and sets no message. The pool is
 * smaller than `ring_bytes` if the address space or the file size is limited. */
int tt_pool_create(struct tt_pool **pool, int fd, uint64_t ring_bytes);

/* Lets readers in, once pool->info is filled. */
void tt_pool_publish(struct tt_pool *pool);

void tt_pool_destroy(struct tt_pool *pool);

/* For a forked child that may yet finish a write: puts memory of its own where the blocks were. */
void tt_pool_disconnect(struct tt_pool *pool);

/* For pool.c: maps untouched blocks and faults them in. Returns false if the system has no room. */
bool tt_pool_back(struct tt_pool *pool, uint32_t first, uint32_t count);

/* Takes up to `count` blocks, faulted in, and chains them by `next` in front of *list. Returns how many.
 * A ring that has none yet may dip into a reserve that is denied to those that only want to grow. */
uint32_t tt_pool_take(struct tt_pool *pool, uint32_t count, bool is_first, uint32_t *list);
bool tt_pool_has_blocks(const struct tt_pool *pool, bool is_first);

/* Hands a block to one of the pool's queues. Call it with signals blocked. */
void tt_pool_put(struct tt_pool *pool, struct tt_block_queue *queue, uint32_t block);

/* Returns a zeroed block, or 0. */
uint32_t tt_pool_take_catalog(struct tt_pool *pool);

/* False in a child that was forked since the pool was made. */
static inline bool tt_pool_is_ours(const struct tt_pool *pool) {
    return pool->claim->is_ours;
}

static inline void tt_pool_flag(struct tt_pool *pool, enum tt_process_flag flag) {
    if (!(__atomic_load_n(&pool->info->flags, __ATOMIC_RELAXED) & flag))
        __atomic_fetch_or(&pool->info->flags, flag, __ATOMIC_RELAXED);
}

#endif
