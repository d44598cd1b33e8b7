#include "cpu/tasks.h"

#include <dirent.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"

static pid_t own_tid(void) {
    return (pid_t)syscall(SYS_gettid);
}

static int append(tt_tids *tids, pid_t tid) {
    if (!tt_array_reserve(tids, tids->count + 1))
        return -ENOMEM;
    tids->items[tids->count++] = tid;
    return 0;
}

int tt_threads_list(tt_tids *tids) {
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return tt_error(errno, "cannot list the threads in /proc/self/task: %s", tt_error_text(errno));
    pid_t own = own_tid();
    tids->count = 0;
    int status = append(tids, own);
    for (const struct dirent *entry; !status && (entry = readdir(folder));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (tid > 0 && tid != own)
            status = append(tids, tid);
    }
    closedir(folder);
    return status;
}

int64_t tt_threads_read_clock(clockid_t clock) {
    struct timespec time;
    return clock_gettime(clock, &time) ? -1 : (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The threads run on while their clocks are read, so the order of the reads decides which way the sum errs.
 */
int64_t tt_threads_unlisted_cpu_ns(const tt_tids *tids, enum tt_bound bound) {
    int64_t total = bound == TT_AT_LEAST ? tt_threads_read_clock(CLOCK_PROCESS_CPUTIME_ID) : 0;
    for (size_t i = 0; i < tids->count; i++) {
        /* As pthread_getcpuclockid() would name it. */
        int64_t own = tt_threads_read_clock((clockid_t)(~(unsigned)tids->items[i] << 3 | 6));
        if (own < 0)
            return bound == TT_AT_LEAST ? INT64_MIN : INT64_MAX;
        total -= own;
    }
    return total + (bound == TT_AT_MOST ? tt_threads_read_clock(CLOCK_PROCESS_CPUTIME_ID) : 0);
}

bool tt_thread_get_mask(pid_t tid, TimeTraceCpuSet *cpus) {
    return sched_getaffinity(tid, sizeof *cpus, (cpu_set_t *)cpus) == 0;
}

bool tt_thread_set_mask(pid_t tid, const TimeTraceCpuSet *cpus) {
    return sched_setaffinity(tid, sizeof *cpus, (const cpu_set_t *)cpus) == 0;
}

bool tt_threads_has(const tt_tids *tids, pid_t tid) {
    for (size_t i = 0; i < tids->count; i++)
        if (tids->items[i] == tid)
            return true;
    return false;
}

bool tt_threads_never_started(void) {
    extern char __libc_single_threaded __attribute__((weak)); /* NOLINT: glibc's, from 2.32 */
    return &__libc_single_threaded && __libc_single_threaded;
}
