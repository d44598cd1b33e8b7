/* A keeper holds a thread's longest intervals, and pins the blocks of their events. Like the process
 * (format/published.h) it has three lists: the longest ever, and those of the last two windows in which the
 * thread offered any. Only its own thread uses it, with signals blocked. Each pin of a block is held by
 * exactly one interval of one list. */
#ifndef TT_RECORD_KEEP_H
#define TT_RECORD_KEEP_H

#include "record/ring.h"

struct tt_interval {
    uint64_t length;
    struct tt_pin pins[TT_RINGS];
};

struct tt_kept_list {
    uint32_t count;
    uint64_t given_up; /* the longest that there was no room for; no shorter one is tried again */
};

/* A zeroed one is empty. */
struct tt_keeper {
    /* By place and list: longest first, and the earlier of two equal ones first. */
    struct tt_interval (*intervals)[TT_LISTS];
    struct tt_kept_list lists[TT_LISTS];
    uint32_t count; /* in all lists */
    uint32_t resets;
    uint32_t window, turns; /* the latest that it has seen, and how often that has changed */
};

/* `free_rings` has the tt_ring_bit() of each ring that nobody is inside; the last ring always is free. */
struct tt_keep_request {
    uint64_t from, to;
    uint32_t limit, resets, window, free_rings;
};

/* Keeps the interval if it is among the longest, and returns the length that the next of its window must
 * exceed. */
uint64_t tt_keeper_offer(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS],
                         const struct tt_keep_request *request);

/* For a ring that has lost all its blocks to intervals and can get no others: lets the shortest of the
 * fullest list go. Returns false if there is none. */
bool tt_keeper_give_up_one(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS], uint32_t resets);

/* For an exiting thread. The blocks stay readable. */
void tt_keeper_retire(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS]);

#endif
