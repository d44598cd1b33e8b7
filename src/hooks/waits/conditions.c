/* Condition variables, semaphores and barriers. */
#include <pthread.h>
#include <semaphore.h>

#include "waits/locks.h"
#include "waits/waiting.h"

/* glibc unlocks and locks the mutex with no call that we could wrap. So the time to get it back is part of
 * the wait for the condition. */
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define WRAP_CONDITION(name, parameters, arguments)                                                      \
    TT_EXPORTED int name parameters {                                                                    \
        struct tt_waiting waiting = TT_WAITING(name, .options = TT_WAITING_BLOCKS, .object = condition); \
        tt_waiting_begin(&waiting);                                                                      \
        tt_mutex_hand_off(mutex);                                                                        \
        int result = TT_NEXT(name) arguments;                                                            \
        tt_waiting_end(&waiting, !result);                                                               \
        return result;                                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define WRAP_SIGNAL(name, type)                             \
    TT_EXPORTED int name(type object) {                     \
        if (tt_handoff_is_awaited(object))                  \
            tt_waiter_hand_off(object, TT_HANDOFF_IN_TURN); \
        return TT_NEXT(name)(object);                       \
    }

WRAP_CONDITION(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *mutex), (condition, mutex))
WRAP_CONDITION(pthread_cond_timedwait,
               (pthread_cond_t * condition, pthread_mutex_t *mutex, const struct timespec *until),
               (condition, mutex, until))
WRAP_SIGNAL(pthread_cond_signal, pthread_cond_t *)
WRAP_SIGNAL(pthread_cond_broadcast, pthread_cond_t *)

/* Waiting is a cancellation point even if the semaphore is up, and trying is not. */
TT_WRAP(int, sem_wait, (sem_t * semaphore), (semaphore), .object = semaphore)
TT_WRAP(int, sem_timedwait, (sem_t * semaphore, const struct timespec *until), (semaphore, until),
        .object = semaphore)
WRAP_SIGNAL(sem_post, sem_t *)

#if __GLIBC_PREREQ(2, 31)
WRAP_CONDITION(pthread_cond_clockwait,
               (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock,
                const struct timespec *until),
               (condition, mutex, clock, until))
TT_WRAP(int, sem_clockwait, (sem_t * semaphore, clockid_t clock, const struct timespec *until),
        (semaphore, clock, until), .object = semaphore)
#endif

/* The last to arrive wakes the others. */
TT_EXPORTED int pthread_barrier_wait(pthread_barrier_t *barrier) {
    struct tt_waiting waiting = TT_WAITING(pthread_barrier_wait, .object = barrier);
    if (tt_handoff_is_awaited(barrier))
        tt_waiter_hand_off(barrier, TT_HANDOFF_IN_TURN);
    tt_waiting_begin(&waiting);
    int result = TT_NEXT(pthread_barrier_wait)(barrier);
    tt_waiting_end(&waiting, true);
    return result;
}
