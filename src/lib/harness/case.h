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
    void (*prepare)(void *data);
    double (*verify)(void *data);
    double threshold;
    double work[TT_BENCH_UNITS]; /* 0 if not declared */
    TT_ARRAY(struct tt_bench_parameter) parameters;
};

/* Times and counts are for one call of the body. A figure that there is none of is NaN. */
struct tt_bench_trial {
    double time_ns, overhead_ns;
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

struct tt_bench_estimate {
    double median, low, high;
};

struct tt_bench_summary {
    struct tt_bench_estimate time_ns, ratio;
    double spread; /* the median distance from the median time, as a share of it */
    double error;  /* the worst */
    enum tt_bench_verdict verdict;
    bool unstable, too_short, wrong;
};

struct tt_bench_case {
    char *name, *group, *full_name;
    struct tt_bench_description description;
    struct tt_bench_body body;
    bool needs_teardown;
    bool starts_threads;  /* some that ran in a counted trial were not there when it began */
    size_t family, place; /* which run it was in, and where in that run */
    uint64_t batch;
    double analysis_ns;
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

bool tt_bench_case_accepts(const struct tt_bench_case *item, double error);
double tt_bench_worse_error(double first, double second);

/* Work per second at this time for a call. */
double tt_bench_case_rate(const struct tt_bench_case *item, int unit, double time_ns);

/* A trial's count in one thread, or in all that were counted. */
#define TT_BENCH_ALL_THREADS SIZE_MAX
double tt_bench_case_count(const struct tt_bench_case *item, size_t trial, size_t thread, size_t column);

#endif
