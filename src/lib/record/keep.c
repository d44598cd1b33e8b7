#include "record/keep.h"

#include <sys/mman.h>

#include "base/pages.h"

#define INTERVALS_SIZE (TT_MAX_KEEP * sizeof(struct tt_interval))

/* Unpinning touches only the counts and the blocks that have left the ring, so it is safe in a ring that this
 * thread was interrupted in, at the price of a block that may never be reused. */
static void drop_last(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS]) {
    const struct tt_interval *last = &keeper->intervals[--keeper->count];
    for (int i = 0; i < TT_RINGS; i++)
        tt_ring_unpin(&rings[i], last->pins[i]);
}

static uint64_t threshold(const struct tt_keeper *keeper, uint32_t limit) {
    return !limit                  ? UINT64_MAX
           : keeper->count < limit ? keeper->given_up
                                   : keeper->intervals[limit - 1].length;
}

uint64_t tt_keeper_offer(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS],
                         const struct tt_keep_request *request) {
    while (keeper->count > (keeper->resets == request->resets ? request->limit : 0))
        drop_last(keeper, rings);
    keeper->given_up = keeper->resets == request->resets ? keeper->given_up : 0;
    keeper->resets = request->resets;
    struct tt_interval interval = {.length = request->to - request->from};
    if (interval.length <= threshold(keeper, request->limit))
        return threshold(keeper, request->limit);

    uint32_t record[5] = {[4] = request->limit};
    tt_put_wide(tt_put_wide(record, request->from), request->to);
    struct tt_ring *own = &rings[__builtin_ctz(request->free_rings)];
    if ((!keeper->intervals && !(keeper->intervals = tt_map_pages(INTERVALS_SIZE))) ||
        !tt_ring_write_record(own, request->resets, TT_RECORD_KEEP, record, sizeof record / sizeof *record)) {
        tt_pool_flag(own->thread->pool, TT_PROCESS_KEEP_CUT);
        return threshold(keeper, request->limit);
    }
    for (int i = 0; i < TT_RINGS; i++)
        if (request->free_rings & tt_ring_bit(i))
            interval.pins[i] = tt_ring_pin(&rings[i], request->from);
    if (keeper->count == request->limit)
        drop_last(keeper, rings);
    uint32_t place = keeper->count++;
    for (; place && keeper->intervals[place - 1].length < interval.length; place--)
        keeper->intervals[place] = keeper->intervals[place - 1];
    keeper->intervals[place] = interval;
    return threshold(keeper, request->limit);
}

bool tt_keeper_give_up_one(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS], uint32_t resets) {
    if (!keeper->count)
        return false;
    if (keeper->resets == resets) {
        keeper->given_up = keeper->intervals[keeper->count - 1].length;
        tt_pool_flag(rings->thread->pool, TT_PROCESS_KEEP_CUT);
    }
    drop_last(keeper, rings);
    return true;
}

void tt_keeper_retire(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS]) {
    for (uint32_t kept = 0; kept < keeper->count; kept++)
        for (int i = 0; i < TT_RINGS; i++)
            tt_ring_retire_pin(&rings[i], keeper->intervals[kept].pins[i]);
    if (keeper->intervals)
        munmap(keeper->intervals, INTERVALS_SIZE);
}
