/* The inside of a TimeTraceBench. */
#ifndef TT_HARNESS_BENCH_H
#define TT_HARNESS_BENCH_H

#include "base/intern.h"
#include "harness/counting.h"
#include "harness/options.h"

struct tt_bench_closure {
    void *object;
    void (*destroy)(void *object);
};

struct TimeTraceBench {
    struct tt_bench_settings settings;
    struct tt_bench_counting counting;
    char *program;

    struct tt_bench_description description; /* of the implementations to come */
    bool is_description_unused;

    TT_ARRAY(struct tt_bench_closure) closures;
    TT_ARRAY(struct tt_bench_case) cases; /* those measured, then those waiting */
    size_t measured, families;
    struct tt_intern full_names;
    bool has_run, has_wrong_answer;

    int status; /* of the first failure */
    char *failure;
};

/* Makes a failure stick, with its message, and returns `status`. */
int tt_bench_stick(TimeTraceBench *bench, int status);

/* Returns the failure that stuck, with the message set, or 0. A NULL bench is one that could not be made. */
int tt_bench_earlier_failure(const TimeTraceBench *bench);

#endif
