/* The CPU time of a trial, and pinning for a run. Calls return 0, or -errno with the message set. */
#ifndef TT_HARNESS_THREADS_H
#define TT_HARNESS_THREADS_H

#include "cpu/tasks.h"

int64_t tt_bench_own_cpu_ns(void);

struct tt_bench_usage {
    int64_t process_cpu_ns;
    long waits; /* times that the caller has given up its CPU */
};

struct tt_bench_usage tt_bench_usage_now(void);

/* How much, at least, other processes took of `elapsed_ns` that have passed since `start`. */
double tt_bench_taken_since(struct tt_bench_usage start, double elapsed_ns);

struct tt_bench_mask {
    pid_t tid;
    TimeTraceCpuSet cpus;
};

/* The masks that the threads had, the caller's first. A zeroed one has none. */
struct tt_bench_pinning {
    TT_ARRAY(struct tt_bench_mask) before;
    TimeTraceCpuSet cpus;
};

/* Keeps every thread on `cpus`, unless that is empty. Threads already within them stay where they are.
 * Unpin afterwards, even if it fails. */
int tt_bench_pin(struct tt_bench_pinning *pinning, const TimeTraceCpuSet *cpus);
void tt_bench_unpin(struct tt_bench_pinning *pinning);

#endif
