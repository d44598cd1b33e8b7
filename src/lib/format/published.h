/* A process's slowest requests and intervals, published in its pool for its own rings (record/hold.h) and for
 * whoever watches from outside. There are three lists of `keep` slots each: the slowest ever, and the slowest
 * of the even and of the odd windows of time. An interval may be in two. Reading waits for nobody, trusts
 * nothing, and is safe in a signal handler.
 *
 * A slot's version is odd while someone replaces its interval, and everyone else passes it over. Otherwise it
 * is twice the generation just before the interval came, or more. The generation rises after each change. */
#ifndef TT_FORMAT_PUBLISHED_H
#define TT_FORMAT_PUBLISHED_H

#include "format/layout.h"

struct tt_slow_interval {
    uint64_t from, to;  /* ticks */
    uint32_t resets;    /* it is forgotten at the next */
    uint32_t pinned_by; /* the number of a thread that has pinned its own blocks for it, or 0 */
    uint32_t window;    /* that it ended in */
};

struct tt_published_slot {
    uint64_t version;
    struct tt_slow_interval interval;
};

enum {
    TT_LIST_EVER = 0,
    TT_LISTS = 3, /* slot n belongs to list n % TT_LISTS */
    TT_MOST_PUBLISHED = TT_LISTS * TT_MAX_KEEP,
    TT_SLOTS_PER_BLOCK = 96,
    TT_PUBLISHED_OFFSET = 3072, /* in the pool's header block */
};

struct tt_published {
    uint64_t generation;
    uint64_t window_start_ns; /* on the raw clock; 0 before the first */
    uint32_t window;          /* a stretch with no request is no window, and gets no number */
    uint32_t limit;           /* the slots in use in each list */
    uint32_t blocks[TT_MOST_PUBLISHED / TT_SLOTS_PER_BLOCK]; /* that hold the slots, or 0 */
};

static inline uint32_t tt_list_of_window(uint32_t window) {
    return 1 + window % 2;
}

static inline struct tt_published *tt_published_of(const struct tt_block *pool) {
    return (struct tt_published *)((char *)pool + TT_PUBLISHED_OFFSET);
}

/* 0 until something is published. The acquire pairs with the release in slowest.c's replace(). */
static inline uint64_t tt_published_generation(const struct tt_block *pool) {
    return __atomic_load_n(&tt_published_of(pool)->generation, __ATOMIC_ACQUIRE);
}

static inline uint32_t tt_published_window(const struct tt_block *pool) {
    return __atomic_load_n(&tt_published_of(pool)->window, __ATOMIC_RELAXED);
}

static inline uint32_t tt_published_slot_count(const struct tt_block *pool) {
    uint32_t limit = __atomic_load_n(&tt_published_of(pool)->limit, __ATOMIC_RELAXED);
    return TT_LISTS * (limit < TT_MAX_KEEP ? limit : TT_MAX_KEEP);
}

/* Whether `window` is `current`, the one before it, or one that has begun since `current` was read. */
static inline bool tt_window_is_recent(uint32_t window, uint32_t current) {
    return (int32_t)(current - window) < 2;
}

/* NULL if it has no block yet. `capacity` is how many of the pool's blocks may be touched. */
struct tt_published_slot *tt_published_slot(const struct tt_block *pool, uint32_t capacity, uint32_t number);

/* Returns the version of what it copied: odd if the copy is no good, and 0 if the slot was never used. */
uint64_t tt_published_copy(const struct tt_published_slot *slot, struct tt_slow_interval *interval);

/* Returns the slot's version, or 0 if it is empty, or its interval is from before the reset numbered `resets`
 * or from a window that is over. */
uint64_t tt_published_read(const struct tt_block *pool, uint32_t capacity, uint32_t number, uint32_t resets,
                           struct tt_slow_interval *interval);

/* Gives all that are kept now, each once, and returns how many. */
size_t tt_published_list(const struct tt_block *pool, uint32_t capacity,
                         struct tt_slow_interval intervals[TT_MOST_PUBLISHED]);

/* An interval's length as a share of the longest in its list, from 1 up to TT_TOP_STANDING. Where room is
 * short this decides, so that a slow warm-up cannot crowd out the slowest of today. */
#define TT_TOP_STANDING (UINT64_C(1) << 32)
uint64_t tt_standing(uint64_t length, uint64_t longest);

#endif
