/* What condition variables need to know of mutexes. */
#ifndef TT_WAITS_LOCKS_H
#define TT_WAITS_LOCKS_H

#include "waits/handoffs.h"
#include "waits/waiter.h"

/* For a thread that is about to unlock. A recursive mutex may stay locked. */
static inline void tt_mutex_hand_off(const pthread_mutex_t *mutex) {
    if (tt_handoff_is_awaited(mutex) && __atomic_load_n(&mutex->__data.__count, __ATOMIC_RELAXED) <= 1)
        tt_waiter_hand_off(mutex, TT_HANDOFF_IN_TURN);
}

#endif
