#include "harness/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/error.h"
#include "cpu/affinity.h"

int64_t tt_bench_own_cpu_ns(void) {
    return tt_threads_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

struct tt_bench_usage tt_bench_usage_now(void) {
    struct rusage own = {0};
    getrusage(RUSAGE_THREAD, &own);
    return (struct tt_bench_usage){tt_threads_read_clock(CLOCK_PROCESS_CPUTIME_ID), own.ru_nvcsw};
}

/* If the caller never waited, it wanted a CPU all along, so time in which none of our threads ran went to
 * someone else. If it did wait, that may be the job's own cost, and nothing is excused. */
double tt_bench_taken_since(struct tt_bench_usage start, double elapsed_ns) {
    struct tt_bench_usage end = tt_bench_usage_now();
    double cpu_ns = (double)(end.process_cpu_ns - start.process_cpu_ns);
    /* Some sandboxes count CPU time in whole ticks, or not at all. */
    bool is_known = cpu_ns > 0 && (end.process_cpu_ns - start.process_cpu_ns) % 1000000 != 0;
    return is_known && end.waits == start.waits && elapsed_ns > cpu_ns ? elapsed_ns - cpu_ns : 0;
}

static int pin_thread(struct tt_bench_pinning *pinning, pid_t tid, bool is_caller) {
    struct tt_bench_mask *mask = tt_array_push(&pinning->before);
    if (!mask)
        return -ENOMEM;
    mask->tid = tid;
    bool known = tt_thread_get_mask(tid, &mask->cpus);
    bool is_within = known && tt_cpu_set_first_outside(&mask->cpus, &pinning->cpus) < 0;
    if (is_caller) {
        /* Even a caller that is to stay tries the whole list, so that a bad one is refused. */
        int status = tt_cpu_pin_set(tt_cpu_this_machine(), &pinning->cpus);
        return status || !is_within ? status : TimeTraceCpu_restore(&mask->cpus);
    }
    if (is_within || (known && tt_thread_set_mask(tid, &pinning->cpus)))
        return 0;
    return errno == ESRCH ? 0 : tt_error(errno, "cannot pin thread %d: %s", tid, tt_error_text(errno));
}

int tt_bench_pin(struct tt_bench_pinning *pinning, const TimeTraceCpuSet *cpus) {
    if (!TimeTraceCpuSet_count(cpus))
        return 0;
    tt_tids tids = {0};
    pinning->cpus = *cpus;
    int status = tt_threads_list(&tids);
    for (size_t i = 0; !status && i < tids.count; i++)
        status = pin_thread(pinning, tids.items[i], i == 0);
    free(tids.items);
    return status;
}

/* A thread born meanwhile gets the mask that it would have inherited from the caller. */
static const TimeTraceCpuSet *mask_before(const struct tt_bench_pinning *pinning, pid_t tid) {
    for (size_t i = 1; i < pinning->before.count; i++)
        if (pinning->before.items[i].tid == tid)
            return &pinning->before.items[i].cpus;
    return &pinning->before.items[0].cpus;
}

void tt_bench_unpin(struct tt_bench_pinning *pinning) {
    tt_tids tids = {0};
    if (pinning->before.count)
        tt_threads_list(&tids);
    for (size_t i = 0; i < tids.count; i++) {
        TimeTraceCpuSet now = {0};
        /* Another mask is one that the program chose itself. */
        if (tt_thread_get_mask(tids.items[i], &now) && memcmp(&now, &pinning->cpus, sizeof now) == 0)
            tt_thread_set_mask(tids.items[i], mask_before(pinning, tids.items[i]));
    }
    free(tids.items);
    free(pinning->before.items);
}
