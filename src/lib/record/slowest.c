#include "record/slowest.h"

#include "base/assert.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

/* Returns the version of what it copied, which is odd if the copy is no good. */
static uint64_t copy_slot(const struct tt_slowest_slot *slot, struct tt_slow_interval *interval) {
    /* Pairs with the release in replace(). */
    uint64_t version = __atomic_load_n(&slot->version, __ATOMIC_ACQUIRE);
    *interval = (struct tt_slow_interval){LOAD(slot->interval.from), LOAD(slot->interval.to),
                                          LOAD(slot->interval.resets), LOAD(slot->interval.pinned_by)};
    /* Pairs with the fence in replace(): if any of that came from a later interval, the version has changed.
     */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return LOAD(slot->version) == version ? version : 1;
}

uint64_t tt_slowest_read(const struct tt_slowest *slowest, uint32_t slot, uint32_t resets,
                         struct tt_slow_interval *interval) {
    uint64_t version = copy_slot(&slowest->slots[slot], interval);
    return version & 1 || interval->resets != resets ? 0 : version;
}

static bool replace(struct tt_slowest *slowest, struct tt_slowest_slot *slot, uint64_t version,
                    struct tt_slow_interval interval) {
    if (!__atomic_compare_exchange_n(&slot->version, &version, version + 1, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return false;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    STORE(slot->interval.from, interval.from);
    STORE(slot->interval.to, interval.to);
    STORE(slot->interval.resets, interval.resets);
    STORE(slot->interval.pinned_by, interval.pinned_by);
    uint64_t current = 2 * LOAD(slowest->generation);
    __atomic_store_n(&slot->version, current > version ? current : version + 2, __ATOMIC_RELEASE);
    __atomic_fetch_add(&slowest->generation, 1, __ATOMIC_RELEASE);
    return true;
}

struct shortest {
    struct tt_slowest_slot *slot; /* NULL if all are being replaced */
    uint64_t version, length;
    bool has_passed_over;
};

static struct shortest find_shortest(struct tt_slowest *slowest, uint32_t limit, uint32_t resets) {
    struct shortest shortest = {.length = UINT64_MAX};
    for (struct tt_slowest_slot *slot = slowest->slots; slot < slowest->slots + limit; slot++) {
        struct tt_slow_interval interval;
        uint64_t version = copy_slot(slot, &interval);
        bool is_forgotten = (int32_t)(interval.resets - resets) < 0;
        uint64_t length = is_forgotten || !version ? 0 : interval.to - interval.from;
        if (version & 1)
            shortest.has_passed_over = true;
        else if (length < shortest.length)
            shortest = (struct shortest){slot, version, length, shortest.has_passed_over};
    }
    return shortest;
}

struct tt_slowest_answer tt_slowest_offer(struct tt_slowest *slowest, struct tt_slow_interval interval,
                                          uint32_t limit) {
    TT_ASSERT(limit <= TT_MAX_KEEP);
    if (tt_slowest_limit(slowest) != limit)
        STORE(slowest->limit, limit);
    for (bool is_published = false;;) {
        struct shortest shortest = find_shortest(slowest, limit, interval.resets);
        if (is_published || interval.to - interval.from <= shortest.length)
            return (struct tt_slowest_answer){is_published, shortest.has_passed_over ? 0 : shortest.length};
        is_published = replace(slowest, shortest.slot, shortest.version, interval);
    }
}
