/* Chooses the process's slowest requests and intervals, which format/published.h describes, and turns the
 * windows. Offering takes time in proportion to the `keep` setting, waits for nobody, and is safe in a signal
 * handler. */
#ifndef TT_RECORD_SLOWEST_H
#define TT_RECORD_SLOWEST_H

#include "format/published.h"
#include "record/pool.h"

/* Starts a new window if the present one has lasted `length_ns`, which is 0 for ever. */
void tt_slowest_turn_window(struct tt_pool *pool, uint64_t now_ns, uint64_t length_ns);

/* Whether there are slots for `limit` intervals a list. Making them takes a system call, and may fail. */
static inline bool tt_slowest_is_prepared(const struct tt_pool *pool, uint32_t limit) {
    return !limit || tt_published_slot(pool->blocks, pool->capacity, TT_LISTS * limit - 1);
}
bool tt_slowest_prepare(struct tt_pool *pool, uint32_t limit);

struct tt_slowest_answer {
    bool is_published;
    uint64_t threshold; /* the length that the next of this window must exceed */
};

/* Publishes the interval if it is among the `limit` longest ever, or of its window. */
struct tt_slowest_answer tt_slowest_offer(struct tt_pool *pool, struct tt_slow_interval interval,
                                          uint32_t limit);

#endif
