/* A first-in, first-out queue of non-zero numbers for any number of threads and signal handlers. Nobody ever
 * waits for a caller that was interrupted: at worst its item is passed over until the next lap. `head` and
 * `tail` only grow, and a slot that holds no item holds 0. */
#ifndef TT_RECORD_QUEUE_H
#define TT_RECORD_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/assert.h"

struct tt_queue {
    uint64_t head, tail;
    uint32_t *slots;
    uint32_t capacity; /* more than there can be items */
};

static inline bool tt_queue_is_empty(const struct tt_queue *queue) {
    return __atomic_load_n(&queue->head, __ATOMIC_RELAXED) >= __atomic_load_n(&queue->tail, __ATOMIC_RELAXED);
}

/* The release pairs with the acquire in tt_queue_take(): the next owner sees all that the last one wrote. */
static inline void tt_queue_put(struct tt_queue *queue, uint32_t item) {
    TT_ASSERT(item != 0);
    for (;;) {
        uint64_t turn = __atomic_fetch_add(&queue->tail, 1, __ATOMIC_RELAXED);
        uint32_t *slot = &queue->slots[turn % queue->capacity];
        uint32_t empty = 0;
        if (__atomic_compare_exchange_n(slot, &empty, item, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            return;
    }
}

/* Returns 0 if there is none. */
static inline uint32_t tt_queue_take(struct tt_queue *queue) {
    uint64_t head = __atomic_load_n(&queue->head, __ATOMIC_RELAXED);
    while (head < __atomic_load_n(&queue->tail, __ATOMIC_RELAXED)) {
        if (!__atomic_compare_exchange_n(&queue->head, &head, head + 1, false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED))
            continue;
        uint32_t item = __atomic_exchange_n(&queue->slots[head++ % queue->capacity], 0, __ATOMIC_ACQUIRE);
        if (item)
            return item;
    }
    return 0;
}

#endif
