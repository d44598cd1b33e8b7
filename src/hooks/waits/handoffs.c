#include "waits/handoffs.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

/* Each is for holds four times as long as the one before, from 2^12 ticks up. */
enum { MAGNITUDES = 10, SHORTEST_BITS = 12 };

struct hold {
    uint32_t version; /* odd while it changes */
    uint32_t tid;
    const void *object;
    uint64_t from, to;
};

static struct bucket {
    _Alignas(64) struct hold latest; /* from the last release by another thread than `tid` */
    struct hold by_magnitude[MAGNITUDES];
} buckets[TT_HANDOFF_BUCKETS];

uint32_t tt_handoff_waiters[TT_HANDOFF_BUCKETS];
uint8_t tt_handoff_contended[TT_HANDOFF_BUCKETS];

/* Returns false unless the entry is whole and is about this object. */
static bool read_hold(const struct hold *shared, const void *object, struct hold *hold) {
    /* Pairs with the release in write_hold(). */
    uint32_t version = __atomic_load_n(&shared->version, __ATOMIC_ACQUIRE);
    *hold =
        (struct hold){version, LOAD(shared->tid), LOAD(shared->object), LOAD(shared->from), LOAD(shared->to)};
    /* Pairs with the fence in write_hold(): if any of that came from a later hold, the version has changed.
     */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return !(version & 1) && LOAD(shared->version) == version && hold->object == object;
}

static void write_hold(struct hold *shared, struct hold hold) {
    uint32_t version = LOAD(shared->version) & ~1u;
    if (!__atomic_compare_exchange_n(&shared->version, &version, version + 1, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    STORE(shared->tid, hold.tid);
    STORE(shared->object, hold.object);
    STORE(shared->from, hold.from);
    STORE(shared->to, hold.to);
    __atomic_store_n(&shared->version, version + 2, __ATOMIC_RELEASE);
}

static int magnitude_of(uint64_t ticks) {
    int magnitude = (63 - __builtin_clzll(ticks >> SHORTEST_BITS | 1)) / 2;
    return magnitude < MAGNITUDES ? magnitude : MAGNITUDES - 1;
}

/* Taking a free lock is not stamped, so a hold is counted from the release before it. A thread that takes the
 * lock straight back goes on with the same hold. */
void tt_handoff_note(const void *object, uint32_t tid, uint64_t since, uint64_t now) {
    struct bucket *bucket = &buckets[tt_handoff_bucket(object)];
    struct hold previous, hold = {.tid = tid, .object = object, .to = now};
    if (since != TT_HANDOFF_IN_TURN)
        hold.from = since;
    else if (read_hold(&bucket->latest, object, &previous))
        hold.from = previous.tid == tid ? previous.from : previous.to;
    write_hold(&bucket->latest, hold);
    write_hold(&bucket->by_magnitude[magnitude_of(now - hold.from)], hold);
}

struct tt_handoff tt_handoff_find_holder(const void *object, uint64_t from, uint64_t to) {
    const struct bucket *bucket = &buckets[tt_handoff_bucket(object)];
    uint64_t longest = 0, released = from;
    uint32_t tid = 0;
    for (int i = 0; i < MAGNITUDES; i++) {
        struct hold hold;
        if (!read_hold(&bucket->by_magnitude[i], object, &hold) || hold.to <= from || hold.from >= to)
            continue;
        uint64_t end = hold.to < to ? hold.to : to, overlap = end - (hold.from > from ? hold.from : from);
        released = end > released ? end : released;
        if (overlap > longest) {
            longest = overlap;
            tid = hold.tid;
        }
    }
    return (struct tt_handoff){tid, longest < (released - from) / 2, to - released};
}

struct tt_handoff tt_handoff_find_waker(const void *object, uint64_t from, uint64_t to) {
    struct hold latest;
    if (!read_hold(&buckets[tt_handoff_bucket(object)].latest, object, &latest) || latest.to <= from ||
        latest.from >= to)
        return (struct tt_handoff){0};
    return (struct tt_handoff){latest.tid, latest.from > from, latest.to < to ? to - latest.to : 0};
}
