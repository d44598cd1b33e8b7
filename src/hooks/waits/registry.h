/* What the hooks have put in one pool's catalog: sites, the threads that waits refer to, and the places where
 * threads post the wait that they are in. A forked child has a new pool, and so a new registry. Every call is
 * lock-free and safe in a signal handler. */
#ifndef TT_WAITS_REGISTRY_H
#define TT_WAITS_REGISTRY_H

#include "record/pool.h"
#include "waits/calls.h"
#include "waits/unwind.h"

struct tt_registry;

/* Makes it at first. Returns NULL if there is no memory. */
struct tt_registry *tt_registry_of(struct tt_pool *pool);

/* The shortest wait of this kind that is recorded, in ticks. */
uint64_t tt_registry_shortest(const struct tt_registry *registry, enum tt_wait_kind kind);

/* Returns the site's number, or 0 if the catalog is full. */
uint32_t tt_registry_site(struct tt_registry *registry, enum tt_wrapped call, enum tt_wait_kind kind,
                          const struct tt_callers *callers);

/* Makes a thread known, by its id alone; and the calling thread, with its name. */
void tt_registry_mention(struct tt_registry *registry, uint32_t tid);
void tt_registry_introduce(struct tt_registry *registry, uint32_t tid);

/* Returns NULL if there is no room. Setting its tid to 0 gives it back. */
struct tt_waiting_record *tt_registry_take_post(struct tt_registry *registry, uint32_t tid);

#endif
