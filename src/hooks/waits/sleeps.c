/* Sleeps, and waits for a thread or a process to end. */
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "waits/waiter.h"
#include "waits/waiting.h"

#define WRAP_SLEEP(type, name, parameters, arguments) \
    TT_WRAP(type, name, parameters, arguments, .options = TT_WAITING_BLOCKS)

WRAP_SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
WRAP_SLEEP(int, usleep, (useconds_t microseconds), (microseconds))
WRAP_SLEEP(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
WRAP_SLEEP(int, clock_nanosleep,
           (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
           (clock, flags, time, left))

#define WRAP_JOIN(name, parameters, arguments)                              \
    TT_WRAP(int, name, parameters, arguments, .options = TT_WAITING_BLOCKS, \
            .other = thread ? tt_waiter_tid_of(thread) : 0)

WRAP_JOIN(pthread_join, (pthread_t thread, void **value), (thread, value))
WRAP_JOIN(pthread_timedjoin_np, (pthread_t thread, void **value, const struct timespec *until),
          (thread, value, until))
#if __GLIBC_PREREQ(2, 31)
WRAP_JOIN(pthread_clockjoin_np,
          (pthread_t thread, void **value, clockid_t clock, const struct timespec *until),
          (thread, value, clock, until))
#endif

TT_WRAP(pid_t, waitpid, (pid_t pid, int *status, int flags), (pid, status, flags), .options = 0)
TT_WRAP(int, waitid, (idtype_t type, id_t id, siginfo_t *info, int flags), (type, id, info, flags),
        .options = 0)
TT_WRAP(pid_t, wait4, (pid_t pid, int *status, int flags, struct rusage *usage), (pid, status, flags, usage),
        .options = 0)
