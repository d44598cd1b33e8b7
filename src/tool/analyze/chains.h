/* Follows ids when nothing says where a request starts and ends: a chain is the events with one first
 * argument, up to a gap. Unlike the tracker it needs no hindsight, so one pass in bounded memory will do. */
#ifndef TT_ANALYZE_CHAINS_H
#define TT_ANALYZE_CHAINS_H

#include "base/array.h"
#include "base/map.h"
#include "read/event.h"

/* An id is remembered until at least this many others have had an event since its last. */
enum { TT_CHAINS_REMEMBERED = 65536 };

/* A chain's last event. */
struct tt_link {
    uint64_t chain;
    uint64_t gaps; /* of all threads, until then */
    uint32_t thread;
};

struct tt_links {
    struct tt_map places; /* id -> place + 1 */
    TT_ARRAY(struct tt_link) all;
};

/* Zeroed, there are none. */
struct tt_chains {
    struct tt_links recent, older;
    uint64_t count, gaps;
    TT_ARRAY(uint64_t) last_gaps; /* by thread: `gaps` just after its latest */
};

/* Takes each event. If it `may_join` one and has an id, sets `chain`, which counts up from 1. Returns 0 or
 * -ENOMEM. */
int tt_chains_follow(struct tt_chains *chains, const struct tt_event *event, bool may_join, uint64_t *chain);

void tt_chains_free(struct tt_chains *chains);

#endif
