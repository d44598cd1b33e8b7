#include "record/keep.h"

#include <sys/mman.h>

#include "base/pages.h"

#define INTERVALS_SIZE (TT_MOST_PUBLISHED * sizeof(struct tt_interval))

/* Unpinning touches only the counts and the blocks that have left the ring, so it is safe in a ring that this
 * thread was interrupted in, at the price of a block that may never be reused. */
static void shorten(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS], uint32_t list, uint32_t most) {
    for (; keeper->lists[list].count > most; keeper->count--) {
        const struct tt_interval *last = &keeper->intervals[--keeper->lists[list].count][list];
        for (int i = 0; i < TT_RINGS; i++)
            tt_ring_unpin(&rings[i], last->pins[i]);
    }
}

static void forget_outdated(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS],
                            const struct tt_keep_request *request) {
    bool has_turned = (int32_t)(request->window - keeper->window) > 0;
    keeper->turns += has_turned;
    for (uint32_t list = 0; list < TT_LISTS; list++) {
        bool is_outdated =
            keeper->resets != request->resets || (has_turned && list == tt_list_of_window(keeper->turns));
        shorten(keeper, rings, list, is_outdated ? 0 : request->limit);
        if (is_outdated)
            keeper->lists[list].given_up = 0;
    }
    keeper->resets = request->resets;
    if (has_turned)
        keeper->window = request->window;
}

static uint64_t threshold(const struct tt_keeper *keeper, uint32_t list, uint32_t limit) {
    if (!limit)
        return UINT64_MAX;
    bool is_full = keeper->intervals && keeper->lists[list].count >= limit;
    return is_full ? keeper->intervals[limit - 1][list].length : keeper->lists[list].given_up;
}

static void add(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS], uint32_t list,
                const struct tt_keep_request *request) {
    struct tt_interval interval = {.length = request->to - request->from};
    for (int i = 0; i < TT_RINGS; i++)
        if (request->free_rings & tt_ring_bit(i))
            interval.pins[i] = tt_ring_pin(&rings[i], request->from);
    shorten(keeper, rings, list, request->limit - 1);
    uint32_t place = keeper->lists[list].count++;
    keeper->count++;
    for (; place && keeper->intervals[place - 1][list].length < interval.length; place--)
        keeper->intervals[place][list] = keeper->intervals[place - 1][list];
    keeper->intervals[place][list] = interval;
}

/* ttrace/kept.c replays the choice from these records. */
static bool write_record(const struct tt_keeper *keeper, struct tt_ring *ring,
                         const struct tt_keep_request *request) {
    uint32_t record[6] = {[4] = request->limit, [5] = keeper->turns};
    tt_put_wide(tt_put_wide(record, request->from), request->to);
    return tt_ring_write_record(ring, request->resets, TT_RECORD_KEEP, record,
                                sizeof record / sizeof *record);
}

uint64_t tt_keeper_offer(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS],
                         const struct tt_keep_request *request) {
    forget_outdated(keeper, rings, request);
    uint64_t length = request->to - request->from;
    uint32_t present = tt_list_of_window(keeper->turns);
    if (length <= threshold(keeper, present, request->limit))
        return threshold(keeper, present, request->limit);

    struct tt_ring *own = &rings[__builtin_ctz(request->free_rings)];
    if ((keeper->intervals || (keeper->intervals = tt_map_pages(INTERVALS_SIZE))) &&
        write_record(keeper, own, request)) {
        add(keeper, rings, present, request);
        if (length > threshold(keeper, TT_LIST_EVER, request->limit))
            add(keeper, rings, TT_LIST_EVER, request);
    } else {
        tt_pool_flag(own->thread->pool, TT_PROCESS_KEEP_CUT);
    }
    return threshold(keeper, present, request->limit);
}

bool tt_keeper_give_up_one(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS], uint32_t resets) {
    if (!keeper->count)
        return false;
    uint32_t fullest = 0;
    for (uint32_t list = 1; list < TT_LISTS; list++)
        fullest = keeper->lists[list].count >= keeper->lists[fullest].count ? list : fullest;
    uint32_t last = keeper->lists[fullest].count - 1;
    if (keeper->resets == resets) {
        keeper->lists[fullest].given_up = keeper->intervals[last][fullest].length;
        tt_pool_flag(rings->thread->pool, TT_PROCESS_KEEP_CUT);
    }
    shorten(keeper, rings, fullest, last);
    return true;
}

void tt_keeper_retire(struct tt_keeper *keeper, struct tt_ring rings[TT_RINGS]) {
    for (uint32_t list = 0; list < TT_LISTS; list++)
        for (uint32_t place = 0; place < keeper->lists[list].count; place++)
            for (int i = 0; i < TT_RINGS; i++)
                tt_ring_retire_pin(&rings[i], keeper->intervals[place][list].pins[i]);
    if (keeper->intervals)
        munmap(keeper->intervals, INTERVALS_SIZE);
}
