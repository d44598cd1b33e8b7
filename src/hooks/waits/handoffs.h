/* Who let go of a lock, or signalled a condition, while others were waiting. Objects are hashed into a fixed
 * table, and only a release that someone is waiting for writes to it. Nobody waits for the table: a writer
 * that finds an entry in use passes it by.
 *
 * A lock may change hands many times in one wait. So a bucket has an entry for each order of magnitude of a
 * hold's length, and short holds cannot push out the long one that matters. */
#ifndef TT_WAITS_HANDOFFS_H
#define TT_WAITS_HANDOFFS_H

#include <stdbool.h>
#include <stdint.h>

enum { TT_HANDOFF_BUCKET_BITS = 10, TT_HANDOFF_BUCKETS = 1 << TT_HANDOFF_BUCKET_BITS };

extern uint32_t tt_handoff_waiters[TT_HANDOFF_BUCKETS] __attribute__((visibility("hidden")));
extern uint8_t tt_handoff_contended[TT_HANDOFF_BUCKETS] __attribute__((visibility("hidden")));

static inline uint32_t tt_handoff_bucket(const void *object) {
    return (uint32_t)((uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TT_HANDOFF_BUCKET_BITS));
}

/* May be true of an object that nobody waits for. */
static inline bool tt_handoff_is_awaited(const void *object) {
    return __atomic_load_n(&tt_handoff_waiters[tt_handoff_bucket(object)], __ATOMIC_RELAXED);
}

/* Whether it, or a lock with its hash, was ever found taken. */
static inline uint32_t tt_handoff_was_contended(const void *lock) {
    return __atomic_load_n(&tt_handoff_contended[tt_handoff_bucket(lock)], __ATOMIC_RELAXED);
}

static inline void tt_handoff_mark_contended(const void *lock) {
    if (!tt_handoff_was_contended(lock))
        __atomic_store_n(&tt_handoff_contended[tt_handoff_bucket(lock)], true, __ATOMIC_RELAXED);
}

/* Around a wait. One that is cancelled stays counted, which costs only time. */
static inline void tt_handoff_count_waiters(const void *object, int more) {
    __atomic_fetch_add(&tt_handoff_waiters[tt_handoff_bucket(object)], more, __ATOMIC_RELAXED);
}

/* Just before the thread lets go of the object, or signals it. A reader gives the ticks since which it has
 * held the lock, or 0 if nobody was waiting then. Others, who have the object to themselves, give this. */
#define TT_HANDOFF_IN_TURN UINT64_MAX
void tt_handoff_note(const void *object, uint32_t tid, uint64_t since, uint64_t now);

struct tt_handoff {
    uint32_t tid; /* 0 if nobody was seen */
    bool has_others;
    uint64_t ticks_left; /* of the wait, after the last release or signal */
};

/* For a wait between these ticks: who held the lock for the longest, and who signalled last. */
struct tt_handoff tt_handoff_find_holder(const void *object, uint64_t from, uint64_t to);
struct tt_handoff tt_handoff_find_waker(const void *object, uint64_t from, uint64_t to);

#endif
