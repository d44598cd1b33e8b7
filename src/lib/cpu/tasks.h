/* The threads of this process, whoever started them. */
#ifndef TT_CPU_TASKS_H
#define TT_CPU_TASKS_H

#include <sys/types.h>
#include <time.h>

#include "base/array.h"
#include "timetrace/cpu.h"

typedef TT_ARRAY(pid_t) tt_tids;

/* Replaces the list with the caller and then the other threads, oldest first. Returns 0, or -errno with the
 * message set. */
int tt_threads_list(tt_tids *tids);

/* A bound on the CPU time so far of the process's threads that are not on the list, living or dead. */
enum tt_bound { TT_AT_LEAST, TT_AT_MOST };
int64_t tt_threads_unlisted_cpu_ns(const tt_tids *tids, enum tt_bound bound);

bool tt_threads_has(const tt_tids *tids, pid_t tid);

/* True only if the process has never had a second thread. It takes no system call. */
bool tt_threads_never_started(void);

/* Nanoseconds, or -1. */
int64_t tt_threads_read_clock(clockid_t clock);

/* Both set errno when they fail. */
bool tt_thread_get_mask(pid_t tid, TimeTraceCpuSet *cpus);
bool tt_thread_set_mask(pid_t tid, const TimeTraceCpuSet *cpus);

#endif
