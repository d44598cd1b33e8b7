#include "record/slowest.h"

#include "base/assert.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

void tt_slowest_turn_window(struct tt_pool *pool, uint64_t now_ns, uint64_t length_ns) {
    struct tt_published *table = tt_published_of(pool->blocks);
    uint64_t start_ns = LOAD(table->window_start_ns);
    bool is_over = length_ns && (int64_t)(now_ns - start_ns) >= (int64_t)length_ns;
    if (start_ns && !is_over)
        return;
    bool is_ours = __atomic_compare_exchange_n(&table->window_start_ns, &start_ns, now_ns, false,
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (is_ours && start_ns)
        __atomic_fetch_add(&table->window, 1, __ATOMIC_RELAXED);
}

/* The block's sequence number stays 0, so no copier takes it. The loser of a race leaves its block empty. */
bool tt_slowest_prepare(struct tt_pool *pool, uint32_t limit) {
    uint32_t *blocks = tt_published_of(pool->blocks)->blocks;
    for (uint32_t place = 0; place * TT_SLOTS_PER_BLOCK < TT_LISTS * limit; place++) {
        if (LOAD(blocks[place]))
            continue;
        uint32_t none = 0, fresh = tt_pool_take_catalog(pool);
        if (!fresh)
            return false;
        STORE(pool->blocks[fresh].kind, TT_BLOCK_PUBLISHED);
        __atomic_compare_exchange_n(&blocks[place], &none, fresh, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }
    return true;
}

static bool replace(struct tt_published *table, struct tt_published_slot *slot, uint64_t version,
                    const struct tt_slow_interval *interval) {
    if (!__atomic_compare_exchange_n(&slot->version, &version, version + 1, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return false;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    STORE(slot->interval.from, interval->from);
    STORE(slot->interval.to, interval->to);
    STORE(slot->interval.resets, interval->resets);
    STORE(slot->interval.pinned_by, interval->pinned_by);
    STORE(slot->interval.window, interval->window);
    uint64_t current = 2 * LOAD(table->generation);
    __atomic_store_n(&slot->version, current > version ? current : version + 2, __ATOMIC_RELEASE);
    __atomic_fetch_add(&table->generation, 1, __ATOMIC_RELEASE);
    return true;
}

struct shortest {
    struct tt_published_slot *slot; /* NULL if all are being replaced */
    uint64_t version, length;
    bool has_passed_over;
};

static bool is_before(uint32_t earlier, uint32_t later) {
    return (int32_t)(earlier - later) < 0;
}

/* The slot whose interval `newcomer` would displace. */
static struct shortest find_shortest(const struct tt_pool *pool, uint32_t list, uint32_t limit,
                                     const struct tt_slow_interval *newcomer) {
    struct shortest shortest = {.length = UINT64_MAX};
    for (uint32_t number = list; number < TT_LISTS * limit; number += TT_LISTS) {
        struct tt_published_slot *slot = tt_published_slot(pool->blocks, pool->capacity, number);
        struct tt_slow_interval interval;
        uint64_t version = slot ? tt_published_copy(slot, &interval) : 1;
        if (version & 1) {
            shortest.has_passed_over = true;
            continue;
        }
        bool is_forgotten = is_before(interval.resets, newcomer->resets) ||
                            (list != TT_LIST_EVER && is_before(interval.window, newcomer->window));
        uint64_t length = is_forgotten || !version ? 0 : interval.to - interval.from;
        if (length < shortest.length)
            shortest = (struct shortest){slot, version, length, shortest.has_passed_over};
    }
    return shortest;
}

static struct tt_slowest_answer offer_to_list(struct tt_pool *pool, uint32_t list, uint32_t limit,
                                              const struct tt_slow_interval *interval) {
    for (bool is_published = false;;) {
        struct shortest shortest = find_shortest(pool, list, limit, interval);
        if (is_published || interval->to - interval->from <= shortest.length)
            return (struct tt_slowest_answer){is_published, shortest.has_passed_over ? 0 : shortest.length};
        is_published = replace(tt_published_of(pool->blocks), shortest.slot, shortest.version, interval);
    }
}

struct tt_slowest_answer tt_slowest_offer(struct tt_pool *pool, struct tt_slow_interval interval,
                                          uint32_t limit) {
    struct tt_published *table = tt_published_of(pool->blocks);
    TT_ASSERT(limit <= TT_MAX_KEEP);
    if (LOAD(table->limit) != limit)
        STORE(table->limit, limit);
    /* One that is not among the longest of its window is not among the longest ever. */
    struct tt_slowest_answer answer =
        offer_to_list(pool, tt_list_of_window(interval.window), limit, &interval);
    if (answer.is_published)
        offer_to_list(pool, TT_LIST_EVER, limit, &interval);
    return answer;
}
