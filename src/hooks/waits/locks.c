/* Mutexes and read-write locks. A lock is tried first, so that taking a free one costs no clock read. */
#include <errno.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "waits/locks.h"
#include "waits/waiting.h"

#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#else
enum { __libc_single_threaded = false };
#endif

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

/* Bits of glibc's kind of mutex. Static initialisers and shared mutexes make them part of its ABI. */
enum { ROBUST = 16, INHERITS_PRIORITY = 32, PROTECTS_PRIORITY = 64, SHARED = 128 };

/* glibc marks every robust mutex as shared. Signal 0 tells whether a thread is one of ours. */
static uint32_t holder_of(const pthread_mutex_t *mutex) {
    const uint32_t tid_bits = 0x3fffffff;
    int kind = LOAD(mutex->__data.__kind), saved_errno = errno;
    uint32_t tid =
        kind & ROBUST ? LOAD(mutex->__data.__lock) & tid_bits : (uint32_t)LOAD(mutex->__data.__owner);
    if (tid && kind & SHARED && syscall(SYS_tgkill, getpid(), tid, 0))
        tid = 0;
    errno = saved_errno;
    return tid;
}

static unsigned options_for(const pthread_mutex_t *mutex) {
    return LOAD(mutex->__data.__lock) ? TT_WAITING_BLOCKS : 0;
}

__attribute__((noinline)) static int wait_for_mutex(pthread_mutex_t *mutex, uintptr_t caller) {
    struct tt_waiting waiting = {TT_WRAPPED_pthread_mutex_lock, options_for(mutex), caller, mutex,
                                 .other = holder_of(mutex)};
    tt_waiting_begin(&waiting);
    int result = TT_NEXT(pthread_mutex_lock)(mutex);
    tt_waiting_end(&waiting, !result);
    return result;
}

/* Trying is not the same as locking for the rarer kinds: it leaves a robust mutex that cannot be recovered
 * locked, for one. And where there is one thread, locking needs no atomic instruction, but trying does. */
TT_EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex) {
    if (__libc_single_threaded && !LOAD(mutex->__data.__lock))
        return TT_NEXT(pthread_mutex_lock)(mutex);
    bool may_try = !(LOAD(mutex->__data.__kind) & (ROBUST | INHERITS_PRIORITY | PROTECTS_PRIORITY));
    if (may_try && pthread_mutex_trylock(mutex) == 0)
        return 0;
    return wait_for_mutex(mutex, (uintptr_t)__builtin_return_address(0));
}

__attribute__((noinline)) static int unlock_awaited_mutex(pthread_mutex_t *mutex) {
    tt_mutex_hand_off(mutex);
    return TT_NEXT(pthread_mutex_unlock)(mutex);
}

TT_EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    return tt_handoff_is_awaited(mutex) ? unlock_awaited_mutex(mutex) : TT_NEXT(pthread_mutex_unlock)(mutex);
}

TT_WRAP(int, pthread_mutex_timedlock, (pthread_mutex_t * mutex, const struct timespec *until), (mutex, until),
        .options = options_for(mutex), .object = mutex, .other = holder_of(mutex))

/* Readers leave no mark, so they are known only once they let go. */
static uint32_t writer_of(const pthread_rwlock_t *lock) {
#if __GLIBC_PREREQ(2, 25)
    uint32_t tid = LOAD(lock->__data.__cur_writer);
#else
    uint32_t tid = LOAD(lock->__data.__writer);
#endif
    return lock->__data.__shared ? 0 : tid;
}

#define WRAP_RWLOCK(name, try_name)                                                                    \
    __attribute__((noinline)) static int wait_in_##name(pthread_rwlock_t *lock, uintptr_t caller) {    \
        struct tt_waiting waiting = {TT_WRAPPED_##name, TT_WAITING_BLOCKS, caller, lock,               \
                                     .other = writer_of(lock)};                                        \
        tt_waiting_begin(&waiting);                                                                    \
        int result = TT_NEXT(name)(lock);                                                              \
        tt_waiting_end(&waiting, !result);                                                             \
        return result;                                                                                 \
    }                                                                                                  \
    TT_EXPORTED int name(pthread_rwlock_t *lock) {                                                     \
        return try_name(lock) == 0 ? 0 : wait_in_##name(lock, (uintptr_t)__builtin_return_address(0)); \
    }

WRAP_RWLOCK(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock)
WRAP_RWLOCK(pthread_rwlock_wrlock, pthread_rwlock_trywrlock)

TT_EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    if (tt_handoff_is_awaited(lock))
        tt_waiter_hand_off(lock);
    return TT_NEXT(pthread_rwlock_unlock)(lock);
}

/* These check their time or their clock even if the lock is free, so they are not tried first. */
TT_WRAP(int, pthread_rwlock_timedrdlock, (pthread_rwlock_t * lock, const struct timespec *until),
        (lock, until), .object = lock, .other = writer_of(lock))
TT_WRAP(int, pthread_rwlock_timedwrlock, (pthread_rwlock_t * lock, const struct timespec *until),
        (lock, until), .object = lock, .other = writer_of(lock))

#if __GLIBC_PREREQ(2, 31)
TT_WRAP(int, pthread_mutex_clocklock,
        (pthread_mutex_t * mutex, clockid_t clock, const struct timespec *until), (mutex, clock, until),
        .options = options_for(mutex), .object = mutex, .other = holder_of(mutex))
TT_WRAP(int, pthread_rwlock_clockrdlock,
        (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *until), (lock, clock, until),
        .object = lock, .other = writer_of(lock))
TT_WRAP(int, pthread_rwlock_clockwrlock,
        (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *until), (lock, clock, until),
        .object = lock, .other = writer_of(lock))
#endif

TT_WRAP(int, flock, (int fd, int operation), (fd, operation), .options = TT_WAITING_HAS_FD, .fd = fd)
