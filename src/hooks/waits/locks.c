/* Mutexes and read-write locks. Taking a free one costs no clock read.
 *
 * A lock that looks free, and has never been waited for, is left to libc. That is the cheapest way, but would
 * miss the wait if another thread took the lock in between. So any other lock is tried, and timed if that
 * fails. What is read from glibc's structures only ever decides what is recorded. */
#include <errno.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "waits/locks.h"
#include "waits/waiting.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

/* Defines a wrapper whose usual case is a jump to libc. It needs no frame, since the other case is a jump
 * too. */
#define WRAP_QUICKLY(name, type, is_usual, unusual)                \
    TT_EXPORTED __attribute__((aligned(64))) int name(type lock) { \
        __typeof__(name) *next = TT_NEXT_IF_KNOWN(name);           \
        if (__builtin_expect(next && (is_usual), 1))               \
            return next(lock);                                     \
        return unusual;                                            \
    }

#define CALLER ((uintptr_t)__builtin_return_address(0))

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
    tt_handoff_mark_contended(mutex);
    tt_waiting_begin(&waiting);
    int result = TT_NEXT(pthread_mutex_lock)(mutex);
    tt_waiting_end(&waiting, !result);
    return result;
}

/* Trying is not the same as locking for the rarer kinds: it leaves a robust mutex that cannot be recovered
 * locked, for one. */
__attribute__((noinline)) static int lock_mutex(pthread_mutex_t *mutex, uintptr_t caller) {
    bool may_try = !(LOAD(mutex->__data.__kind) & (ROBUST | INHERITS_PRIORITY | PROTECTS_PRIORITY));
    return may_try && TT_NEXT(pthread_mutex_trylock)(mutex) == 0 ? 0 : wait_for_mutex(mutex, caller);
}

__attribute__((noinline)) static int unlock_mutex(pthread_mutex_t *mutex) {
    tt_mutex_hand_off(mutex);
    return TT_NEXT(pthread_mutex_unlock)(mutex);
}

WRAP_QUICKLY(pthread_mutex_lock, pthread_mutex_t *,
             !(LOAD(lock->__data.__lock) | tt_handoff_was_contended(lock)), lock_mutex(lock, CALLER))
WRAP_QUICKLY(pthread_mutex_unlock, pthread_mutex_t *, !tt_handoff_is_awaited(lock), unlock_mutex(lock))

TT_WRAP(int, pthread_mutex_timedlock, (pthread_mutex_t * mutex, const struct timespec *until), (mutex, until),
        .options = options_for(mutex), .object = mutex, .other = holder_of(mutex))

static uint32_t writer_in_any_process(const pthread_rwlock_t *lock) {
#if __GLIBC_PREREQ(2, 25)
    return LOAD(lock->__data.__cur_writer);
#else
    return LOAD(lock->__data.__writer);
#endif
}

/* Readers leave no mark, so they are known only once they let go. */
static uint32_t writer_of(const pthread_rwlock_t *lock) {
    return lock->__data.__shared ? 0 : writer_in_any_process(lock);
}

/* When this thread last began to read under a lock that others were waiting for. Readers hold a lock side by
 * side, so one's release says nothing of when the next took it. */
static __thread struct reading {
    const pthread_rwlock_t *lock;
    uint64_t since;
    bool is_repeated; /* the thread had the lock already */
} readings[8];

static struct reading *reading_of(const pthread_rwlock_t *lock) {
    return &readings[tt_handoff_bucket(lock) % (sizeof readings / sizeof *readings)];
}

/* Passes on the result of a call that locks for reading. */
static int after_reading_begins(const pthread_rwlock_t *lock, int result) {
    struct reading *reading = reading_of(lock);
    if (!result && tt_handoff_is_awaited(lock))
        *reading = (struct reading){lock, TimeTraceClock_now(), reading->lock == lock};
    return result;
}

/* Returns 0 for a hold that began before anybody waited. */
static uint64_t end_reading(const pthread_rwlock_t *lock) {
    struct reading *reading = reading_of(lock);
    if (reading->lock != lock)
        return 0;
    reading->lock = reading->is_repeated ? lock : NULL;
    reading->is_repeated = false;
    return reading->since;
}

/* Since glibc 2.25 one word has a bit for the writer's phase, one for a writer, and above those the readers.
 */
static uint32_t is_busy(const pthread_rwlock_t *lock, bool is_for_writing) {
#if __GLIBC_PREREQ(2, 25)
    return LOAD(lock->__data.__readers) & (is_for_writing ? ~1u : 2u);
#else
    return LOAD(lock->__data.__writer) | (is_for_writing ? LOAD(lock->__data.__nr_readers) : 0);
#endif
}

__attribute__((noinline)) static int wait_for_rwlock(pthread_rwlock_t *lock, bool is_for_writing,
                                                     uintptr_t caller) {
    struct tt_waiting waiting = {is_for_writing ? TT_WRAPPED_pthread_rwlock_wrlock
                                                : TT_WRAPPED_pthread_rwlock_rdlock,
                                 TT_WAITING_BLOCKS, caller, lock, .other = writer_of(lock)};
    tt_handoff_mark_contended(lock);
    tt_waiting_begin(&waiting);
    int result = is_for_writing ? TT_NEXT(pthread_rwlock_wrlock)(lock) : TT_NEXT(pthread_rwlock_rdlock)(lock);
    tt_waiting_end(&waiting, !result);
    return result;
}

__attribute__((noinline)) static int lock_rwlock(pthread_rwlock_t *lock, bool is_for_writing,
                                                 uintptr_t caller) {
    int result =
        is_for_writing ? TT_NEXT(pthread_rwlock_trywrlock)(lock) : TT_NEXT(pthread_rwlock_tryrdlock)(lock);
    if (result)
        result = wait_for_rwlock(lock, is_for_writing, caller);
    return is_for_writing ? result : after_reading_begins(lock, result);
}

__attribute__((noinline)) static int try_reading(pthread_rwlock_t *lock) {
    return after_reading_begins(lock, TT_NEXT(pthread_rwlock_tryrdlock)(lock));
}

__attribute__((noinline)) static int unlock_rwlock(pthread_rwlock_t *lock) {
    uint64_t read_since = end_reading(lock);
    if (tt_handoff_is_awaited(lock))
        tt_waiter_hand_off(lock, writer_in_any_process(lock) ? TT_HANDOFF_IN_TURN : read_since);
    return TT_NEXT(pthread_rwlock_unlock)(lock);
}

WRAP_QUICKLY(pthread_rwlock_rdlock, pthread_rwlock_t *,
             !(is_busy(lock, false) | tt_handoff_was_contended(lock)), lock_rwlock(lock, false, CALLER))
WRAP_QUICKLY(pthread_rwlock_wrlock, pthread_rwlock_t *,
             !(is_busy(lock, true) | tt_handoff_was_contended(lock)), lock_rwlock(lock, true, CALLER))
WRAP_QUICKLY(pthread_rwlock_tryrdlock, pthread_rwlock_t *, !tt_handoff_is_awaited(lock), try_reading(lock))
WRAP_QUICKLY(pthread_rwlock_unlock, pthread_rwlock_t *, !tt_handoff_is_awaited(lock), unlock_rwlock(lock))

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define WRAP_TIMED_READING(name, parameters, arguments)                                         \
    TT_EXPORTED int name parameters {                                                           \
        struct tt_waiting waiting = TT_WAITING(name, .object = lock, .other = writer_of(lock)); \
        tt_waiting_begin(&waiting);                                                             \
        int result = TT_NEXT(name) arguments;                                                   \
        tt_waiting_end(&waiting, !result);                                                      \
        return after_reading_begins(lock, result);                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* These check their time or their clock even if the lock is free, so they are not tried first. */
WRAP_TIMED_READING(pthread_rwlock_timedrdlock, (pthread_rwlock_t * lock, const struct timespec *until),
                   (lock, until))
TT_WRAP(int, pthread_rwlock_timedwrlock, (pthread_rwlock_t * lock, const struct timespec *until),
        (lock, until), .object = lock, .other = writer_of(lock))

#if __GLIBC_PREREQ(2, 31)
TT_WRAP(int, pthread_mutex_clocklock,
        (pthread_mutex_t * mutex, clockid_t clock, const struct timespec *until), (mutex, clock, until),
        .options = options_for(mutex), .object = mutex, .other = holder_of(mutex))
WRAP_TIMED_READING(pthread_rwlock_clockrdlock,
                   (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *until),
                   (lock, clock, until))
TT_WRAP(int, pthread_rwlock_clockwrlock,
        (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *until), (lock, clock, until),
        .object = lock, .other = writer_of(lock))
#endif

TT_WRAP(int, flock, (int fd, int operation), (fd, operation), .options = TT_WAITING_HAS_FD, .fd = fd)
