#include "format/published.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

_Static_assert(TT_SLOTS_PER_BLOCK * sizeof(struct tt_published_slot) <= TT_BLOCK_WORDS * sizeof(uint32_t) &&
                   TT_PUBLISHED_OFFSET + sizeof(struct tt_published) <= TT_BLOCK_SIZE,
               "the slots and their table fit their blocks");

struct tt_published_slot *tt_published_slot(const struct tt_block *pool, uint32_t capacity, uint32_t number) {
    /* Pairs with the release in tt_slowest_prepare(). */
    uint32_t block =
        __atomic_load_n(&tt_published_of(pool)->blocks[number / TT_SLOTS_PER_BLOCK], __ATOMIC_ACQUIRE);
    if (!block || block >= capacity)
        return NULL;
    return (struct tt_published_slot *)pool[block].words + number % TT_SLOTS_PER_BLOCK;
}

uint64_t tt_published_copy(const struct tt_published_slot *slot, struct tt_slow_interval *interval) {
    const struct tt_slow_interval *shared = &slot->interval;
    /* Pairs with the release in slowest.c's replace(). */
    uint64_t version = __atomic_load_n(&slot->version, __ATOMIC_ACQUIRE);
    *interval = (struct tt_slow_interval){LOAD(shared->from), LOAD(shared->to), LOAD(shared->resets),
                                          LOAD(shared->pinned_by), LOAD(shared->window)};
    /* Pairs with the fence there: if any of that came from a later interval, the version has changed. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return LOAD(slot->version) == version ? version : 1;
}

uint64_t tt_published_read(const struct tt_block *pool, uint32_t capacity, uint32_t number, uint32_t resets,
                           struct tt_slow_interval *interval) {
    const struct tt_published_slot *slot = tt_published_slot(pool, capacity, number);
    uint64_t version = slot ? tt_published_copy(slot, interval) : 0;
    if (!version || version & 1 || interval->resets != resets)
        return 0;
    bool is_current =
        number % TT_LISTS == TT_LIST_EVER || tt_window_is_recent(interval->window, tt_published_window(pool));
    return is_current ? version : 0;
}

size_t tt_published_list(const struct tt_block *pool, uint32_t capacity,
                         struct tt_slow_interval intervals[TT_MOST_PUBLISHED]) {
    uint32_t resets = LOAD(((const struct tt_process_info *)pool[1].words)->resets);
    size_t count = 0;
    for (uint32_t number = 0, end = tt_published_slot_count(pool); number < end; number++) {
        struct tt_slow_interval *next = &intervals[count], *same = intervals;
        if (!tt_published_read(pool, capacity, number, resets, next))
            continue;
        while (same->from != next->from || same->to != next->to)
            same++;
        count += same == next;
    }
    return count;
}

uint64_t tt_standing(uint64_t length, uint64_t longest) {
    if (length >= longest)
        return TT_TOP_STANDING;
    int spare_bits = __builtin_clzll(longest);
    return 1 + (length << spare_bits) / (((longest << spare_bits) >> 32) + 1);
}
