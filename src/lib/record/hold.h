/* Blocks that a ring has passed, and that stay because they show what its thread did during one of the
 * process's slowest requests or intervals. A ring asks before it reuses a block, so this costs an event
 * nothing.
 *
 * A block is held for one of three reasons:
 * - its time overlaps a published interval;
 * - a span that was open as the interval began has its begin in this block, or in an earlier one that is
 * held;
 * - on trial, because the ring has lapped in a fraction of the time that the block was open. A thread that
 * has just let go of a lock can do that before its victim has woken up and published anything.
 *
 * Each held block has one pin of the hold's. A ring holds at most four times its size, and all rings together
 * at most a quarter of the pool. Only the ring's one caller uses its hold. */
#ifndef TT_RECORD_HOLD_H
#define TT_RECORD_HOLD_H

#include "format/published.h"
#include "record/pool.h"

struct tt_held_block {
    uint64_t from, to;  /* it stays while an interval overlaps these ticks */
    uint64_t trial_end; /* and until then in any case, if not 0 */
    uint64_t worth;     /* the highest tt_standing() of such an interval, or 0 */
    uint32_t block;     /* 0 in a free entry */
};

/* A zeroed one is empty. */
struct tt_hold {
    struct tt_held_block *entries;
    uint32_t capacity, used; /* entries from `used` on are free */
    uint32_t resets;
    uint64_t generation;         /* of the published intervals, when they were last looked at */
    bool has_work;               /* whether any of them was then this hold's to serve */
    uint64_t last_end;           /* of the latest of those */
    uint64_t longest[TT_LISTS];  /* the greatest length in each list */
    uint64_t first_trial_end;    /* or 0 */
    uint64_t reach;              /* the start of an interval that a span in a held block was open at, or 0 */
    uint64_t lost_from, lost_to; /* the ring's overwritten events lie between these; atomic */
};

/* What a hold needs to know of its ring. */
struct tt_hold_context {
    struct tt_pool *pool;
    uint32_t thread, resets;
    uint32_t ring_size; /* in blocks */
};

/* Whether the hold has nothing to review and would refuse any block, as in a program that keeps nothing. */
static inline bool tt_hold_is_idle(const struct tt_hold *hold, const struct tt_pool *pool, uint32_t resets) {
    return !hold->has_work && !hold->first_trial_end && hold->resets == resets &&
           hold->generation == tt_published_generation(pool->blocks);
}

/* The ring has overwritten its events between these ticks. */
static inline void tt_hold_note_loss(struct tt_hold *hold, uint64_t from, uint64_t to) {
    if (!hold->lost_to || (int64_t)(from - hold->lost_from) < 0)
        __atomic_store_n(&hold->lost_from, from, __ATOMIC_RELAXED);
    if (!hold->lost_to || (int64_t)(to - hold->lost_to) > 0)
        __atomic_store_n(&hold->lost_to, to, __ATOMIC_RELAXED);
}

/* Lets go of the blocks that no longer matter. Call it before tt_hold_offer(). */
void tt_hold_review(struct tt_hold *hold, const struct tt_hold_context *context);

/* Takes a pin of the ring's oldest block if it should stay, and says whether it did. A later block must
 * follow. */
bool tt_hold_offer(struct tt_hold *hold, const struct tt_hold_context *context, uint32_t block);

/* Notes in the pool if the ring has already overwritten part of the interval. Safe while it is interrupted.
 */
void tt_hold_check_history(const struct tt_hold *hold, struct tt_pool *pool,
                           struct tt_slow_interval interval);

/* For an exiting thread. The blocks stay readable. */
void tt_hold_retire(struct tt_hold *hold, const struct tt_hold_context *context);

#endif
