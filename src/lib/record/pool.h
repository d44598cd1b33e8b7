/* The pool: a process's blocks, laid out as a live .ttrace file. Taking and returning them is lock-free and
 * safe in a signal handler. A block is known by its index; 0 is the file header, and so means none.
 *
 * Every block below `untouched` is backed by memory, and has one holder: a ring, a pin, the catalog, or one
 * of the two queues. Those from `untouched` on are zero. A fresh block is paid for from `ring_left` or
 * `catalog_left` before it is taken, and the two never add up to more than is untouched. */
#ifndef TT_RECORD_POOL_H
#define TT_RECORD_POOL_H

#include "format/block.h"
#include "record/queue.h"

/* Catalogs have this much beside the rings' share, so that full rings cannot keep a new call site out. */
enum { TT_POOL_CATALOG_BLOCKS = 4096 };

/* What only the block's owner needs to know, kept out of the file. */
struct tt_link {
    uint32_t next, previous;
    uint32_t pins; /* slow intervals that need the block */
};

struct tt_pool {
    struct tt_block *blocks;
    uint32_t capacity;
    bool is_file;
    uint64_t id;
    struct tt_process_info *info;
    struct tt_link *links;

    uint32_t untouched;             /* the first block never handed out */
    uint32_t ring_share, ring_left; /* how many the rings may have, and may still take */
    uint32_t catalog_left;
    uint32_t catalog; /* the newest; older ones follow from `previous` */
    struct tt_queue unused;
    struct tt_queue retired; /* they hold exited threads' events */
    uint64_t anchor_ticks, anchor_interval;
};

/* `fd` is an empty file to keep the blocks in, or -1. Returns 0 or -errno, and sets no message. The pool is
 * smaller than `ring_bytes` if the address space or the file size is limited. */
int tt_pool_create(struct tt_pool **pool, int fd, uint64_t ring_bytes);

/* Lets readers in, once pool->info is filled. */
void tt_pool_publish(struct tt_pool *pool);

void tt_pool_destroy(struct tt_pool *pool);

/* For a forked child that may yet finish a write: puts memory of its own where the blocks were. */
void tt_pool_disconnect(struct tt_pool *pool);

/* Takes up to `count` blocks, faulted in, and chains them by `next` in front of *list. Returns how many.
 * A ring that has none yet may dip into a reserve that is denied to those that only want to grow. */
uint32_t tt_pool_take(struct tt_pool *pool, uint32_t count, bool is_first, uint32_t *list);
bool tt_pool_has_blocks(const struct tt_pool *pool, bool is_first);

/* Returns a zeroed block, or 0. */
uint32_t tt_pool_take_catalog(struct tt_pool *pool);

static inline void tt_pool_flag(struct tt_pool *pool, enum tt_process_flag flag) {
    if (!(__atomic_load_n(&pool->info->flags, __ATOMIC_RELAXED) & flag))
        __atomic_fetch_or(&pool->info->flags, flag, __ATOMIC_RELAXED);
}

#endif
