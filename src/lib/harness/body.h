/* The timed part of a trial, and what the timing itself costs. */
#ifndef TT_HARNESS_BODY_H
#define TT_HARNESS_BODY_H

#include <stdint.h>

/* Exactly one of the functions is set. */
struct tt_bench_body {
    void (*call)(void *data);
    void (*loop)(void *data, uint64_t count);
    uint64_t (*self_timed)(void *data);
    void *data;
    void *closure; /* what a C++ body gets in place of the data, or NULL */
};

struct tt_bench_ticks {
    uint64_t elapsed;  /* of the whole batch, between fenced reads */
    uint64_t reported; /* the same, or what a body that times itself said */
};

struct tt_bench_ticks tt_bench_body_run(const struct tt_bench_body *body, uint64_t batch);

/* A body of the same kind that does nothing. */
struct tt_bench_body tt_bench_body_emptied(const struct tt_bench_body *body);

double tt_bench_nanoseconds(uint64_t ticks);

/* Takes under a millisecond, on a clock that is fit to time anything. */
double tt_bench_clock_step_ns(void);

struct tt_bench_overhead {
    double clock_ns; /* for a batch */
    double call_ns;  /* for each call in it */
};

/* Takes some tens of microseconds. */
struct tt_bench_overhead tt_bench_overhead_measure(void);

/* What to take off the time of each call in a batch. */
double tt_bench_overhead_of(struct tt_bench_overhead overhead, const struct tt_bench_body *body,
                            uint64_t batch);

#endif
