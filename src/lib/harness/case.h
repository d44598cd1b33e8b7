/* One implementation: how it was described, and what was measured of it. */
#ifndef TT_HARNESS_CASE_H
#define TT_HARNESS_CASE_H

#include <sys/types.h>

#include "base/array.h"
#include "harness/body.h"
#include "timetrace/bench.h"

enum { TT_BENCH_UNITS = TIMETRACE_BENCH_FLOPS + 1 };

struct tt_bench_parameter {
    char *name, *value;
};

/* What is declared before TimeTraceBench_add(). */
struct tt_bench_description {
    int (*setup)(void *data);
    void (*teardown)(void *data);
    void (*analysis)(void *data);
    void (*clear)(void *data);
    void (*prepare)(void *data);
    double (*verify)(void *data);
    void *closures[TIMETRACE_STEP_BODY_]; /* what a C++ step gets in place of the body's data */
    double threshold;
    double work[TT_BENCH_UNITS]; /* 0 if not declared */
    TT_ARRAY(struct tt_bench_parameter) parameters;
};

/* Times and counts are for one call of the body. A figure that there is none of is NaN. */
struct tt_bench_trial {
    double time_ns, overhead_ns;
    /* The time less what other processes took of it. A coarse clock can make it negative. */
    double own_ns;
    double cpu_share; /* how much of the time the calling thread was on a CPU */
    double error;
    size_t first_thread, thread_count; /* in the case's `threads` */
};

struct tt_bench_thread {
    pid_t tid;
    double *counts; /* one for each column of the counters */
};

enum tt_bench_verdict {
    TT_BENCH_UNCOMPARED,
    TT_BENCH_UNCLEAR,
    TT_BENCH_SAME,
    TT_BENCH_FASTER,
    TT_BENCH_SLOWER
};

/* Why a verdict is unclear. */
enum tt_bench_doubt {
    TT_BENCH_NO_DOUBT,
    TT_BENCH_FEW_TRIALS,
    TT_BENCH_COARSE,
    TT_BENCH_BURSTS,
    TT_BENCH_NOISE,
    TT_BENCH_OTHER_PROCESSES,
    TT_BENCH_DOUBTS
};

/* Whether an answer that passed could be one that another implementation left. */
enum tt_bench_ownership {
    TT_BENCH_OWN_ANSWER,
    TT_BENCH_LEFT_TO_PREPARE, /* not if the prepare step clears it */
    TT_BENCH_NEVER_CLEARED,
    TT_BENCH_PASSES_CLEARED
};

struct tt_bench_estimate {
    double value, low, high;
};

struct tt_bench_summary {
    struct tt_bench_estimate time_ns, ratio; /* of the means of the own times */
    double median_ns, own_median_ns;
    double blur_ns; /* how far off the time may be, however many trials there are */
    double spread;  /* the median distance from the median time, as a share of it */
    double error;   /* the worst */
    enum tt_bench_verdict verdict;
    enum tt_bench_doubt doubt;
    bool unstable, skewed, too_short, wrong;
};

struct tt_bench_case {
    char *name, *group, *full_name;
    struct tt_bench_description description;
    struct tt_bench_body body;
    bool needs_teardown;
    bool starts_threads;  /* some that ran in a counted trial were not there when it began */
    size_t family, place; /* which run it was in, and where in that run */
    uint64_t batch;
    double analysis_ns, clock_step_ns;
    double first_error; /* of a call before the trials, or 0 */
    enum tt_bench_ownership ownership;
    TT_ARRAY(struct tt_bench_trial) trials;
    TT_ARRAY(struct tt_bench_thread) threads;
    struct tt_bench_summary summary;
};

/* These return 0 or -ENOMEM, and leave what can be freed. A parameter replaces one of the same name. */
int tt_bench_description_set(struct tt_bench_description *description, const char *name, const char *value);
int tt_bench_case_init(struct tt_bench_case *item, const char *name, struct tt_bench_body body,
                       const struct tt_bench_description *description);
int tt_bench_case_join_group(struct tt_bench_case *item, const char *group);

/* Leaves the description empty. */
void tt_bench_description_free(struct tt_bench_description *description);
void tt_bench_case_free(struct tt_bench_case *item);

/* The value, or NULL. */
const char *tt_bench_case_parameter(const struct tt_bench_case *item, const char *name);

/* What the step's function is called with. */
static inline void *tt_bench_case_data(const struct tt_bench_case *item, TimeTraceDetailBenchStep step) {
    return item->description.closures[step] ? item->description.closures[step] : item->body.data;
}

/* It passed, but perhaps on an answer that it did not make. */
static inline bool tt_bench_case_is_unverified(const struct tt_bench_case *item) {
    return item->ownership >= TT_BENCH_NEVER_CLEARED && !item->summary.wrong;
}

bool tt_bench_case_accepts(const struct tt_bench_case *item, double error);
double tt_bench_worse_error(double first, double second);

/* Work per second at this time for a call. */
double tt_bench_case_rate(const struct tt_bench_case *item, int unit, double time_ns);

/* A trial's count in one thread, or in all that were counted. */
#define TT_BENCH_ALL_THREADS SIZE_MAX
double tt_bench_case_count(const struct tt_bench_case *item, size_t trial, size_t thread, size_t column);

#endif
