/* Sites that a forked child inherits. They keep their numbers, so a quick event would not notice that the
 * child's catalog lacks them. Each site's record is therefore also kept in private memory, which a fork
 * shares for nothing. The child starts with every event on the general path, which adopts a site at its first
 * hit there. Once its events have taken as much room as all the sites would, it adopts the rest and records
 * at full speed. So a child's cost follows its own events. Safe in a signal handler. */
#ifndef TT_RECORD_HERITAGE_H
#define TT_RECORD_HERITAGE_H

#include "record/pool.h"

/* Keeps a copy of a site's record, less the tag. Returns false if there is no memory. */
bool tt_heritage_keep(uint32_t number, const uint32_t *words, uint32_t count);

/* For a new pool. Every site so far is numbered below `limit`. Returns false if there is no memory. */
bool tt_heritage_start(struct tt_pool *pool, uint32_t limit);

/* While this holds, no gate may open, and each event must call tt_heritage_adopt(). */
static inline bool tt_heritage_is_pending(const struct tt_pool *pool) {
    /* Pairs with the release in tt_heritage_adopt_all(): the sites are in the catalog before any quick event.
     */
    return __atomic_load_n(&pool->inherited, __ATOMIC_ACQUIRE);
}

/* Returns whether the site is in the catalog. If there was work to do, *work_start is when it began. */
bool tt_heritage_adopt(struct tt_pool *pool, uint32_t number, uint64_t *work_start);

void tt_heritage_adopt_all(struct tt_pool *pool);

#endif
