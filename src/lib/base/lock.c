#include "base/lock.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/shield.h"

enum { FREE, TAKEN, AWAITED };

/* FUTEX_WAIT_PRIVATE and FUTEX_WAKE_PRIVATE, for which musl has no header. */
enum { WAIT = 128, WAKE = 129 };

static void futex(uint32_t *word, int operation, uint32_t value) {
    int saved_errno = errno;
    syscall(SYS_futex, word, operation, value, NULL);
    errno = saved_errno;
}

void tt_lock_take(struct tt_lock *lock) {
    int cancellation = tt_cancellation_hold();
    uint32_t state = FREE;
    if (!__atomic_compare_exchange_n(&lock->state, &state, TAKEN, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        while (__atomic_exchange_n(&lock->state, AWAITED, __ATOMIC_ACQUIRE) != FREE)
            futex(&lock->state, WAIT, AWAITED);
    lock->holders_cancellation = cancellation;
}

void tt_lock_release(struct tt_lock *lock) {
    int cancellation = lock->holders_cancellation;
    if (__atomic_exchange_n(&lock->state, FREE, __ATOMIC_RELEASE) == AWAITED)
        futex(&lock->state, WAKE, 1);
    tt_cancellation_release(&cancellation);
}
