/* The process's slowest requests and intervals so far, published for every ring to see: see hold.h. Offering
 * and reading take time in proportion to the `keep` setting, wait for nobody, and are safe in a signal
 * handler.
 *
 * A slot's version is odd while someone replaces its interval, and everyone else passes it over. Otherwise it
 * is twice the table's generation just before the interval came, or more. The generation rises after each
 * change. */
#ifndef TT_RECORD_SLOWEST_H
#define TT_RECORD_SLOWEST_H

#include "format/layout.h"

struct tt_slow_interval {
    uint64_t from, to;
    uint32_t resets;    /* it is forgotten at the next */
    uint32_t pinned_by; /* the number of a thread that has pinned its own blocks for it, or 0 */
};

struct tt_slowest_slot {
    uint64_t version;
    struct tt_slow_interval interval;
};

/* A zeroed one is empty. */
struct tt_slowest {
    uint64_t generation;
    uint32_t limit; /* the slots in use */
    struct tt_slowest_slot slots[TT_MAX_KEEP];
};

struct tt_slowest_answer {
    bool is_published;
    uint64_t threshold; /* the length that the next must exceed */
};

/* Publishes the interval if it is among the `limit` longest. */
struct tt_slowest_answer tt_slowest_offer(struct tt_slowest *slowest, struct tt_slow_interval interval,
                                          uint32_t limit);

/* Returns the slot's version, or 0 if it holds no interval since the reset numbered `resets`. */
uint64_t tt_slowest_read(const struct tt_slowest *slowest, uint32_t slot, uint32_t resets,
                         struct tt_slow_interval *interval);

/* 0 until something is published. The acquire pairs with the release in tt_slowest_offer(). */
static inline uint64_t tt_slowest_generation(const struct tt_slowest *slowest) {
    return __atomic_load_n(&slowest->generation, __ATOMIC_ACQUIRE);
}

static inline uint32_t tt_slowest_limit(const struct tt_slowest *slowest) {
    return __atomic_load_n(&slowest->limit, __ATOMIC_RELAXED);
}

#endif
