/* Counters around one batch, in every thread of the process. Calls return 0, or -errno with the message set.
 */
#ifndef TT_HARNESS_COUNTING_H
#define TT_HARNESS_COUNTING_H

#include "harness/case.h"
#include "harness/threads.h"
#include "pmu/sample.h"

struct tt_bench_counted_thread {
    struct tt_pmu_reader *reader;
    struct tt_pmu_sample before, after;
};

/* A zeroed one counts nothing, in one pass. */
struct tt_bench_counting {
    struct tt_pmu_plan *plan;
    bool has_warned;

    /* Between start and stop. The caller is the first thread. */
    uint32_t mask;
    tt_tids tids;
    TT_ARRAY(struct tt_bench_counted_thread) threads;
    uint64_t overhead[TT_PMU_MAX_COUNTERS];
    int64_t unlisted_ns;
    long childrens_switches; /* as the pass began */
    uint64_t wall_ns;
};

/* `list` may also be "none", "default", or NULL for what the environment asks for, if anything. */
int tt_bench_counting_open(struct tt_bench_counting *counting, const char *list);
void tt_bench_counting_close(struct tt_bench_counting *counting);

int tt_bench_counting_passes(const struct tt_bench_counting *counting);

/* Start, run, and then stop even if starting failed. Stopping adds the counts to the case's last trial. */
int tt_bench_counting_start(struct tt_bench_counting *counting, const struct tt_bench_case *item, int pass);
struct tt_bench_ticks tt_bench_counting_run(struct tt_bench_counting *counting,
                                            const struct tt_bench_body *body, uint64_t batch);
int tt_bench_counting_stop(struct tt_bench_counting *counting, struct tt_bench_case *item, int status);

#endif
