/* The inside of a TimeTraceBench. */
#ifndef TT_HARNESS_BENCH_H
#define TT_HARNESS_BENCH_H

#include "base/intern.h"
#include "harness/counting.h"
#include "harness/options.h"

struct TimeTraceBench {
    struct tt_bench_settings settings;
    struct tt_bench_counting counting;
    char *program;

    struct tt_bench_description description; /* of the implementations to come */
    bool is_description_unused;

    TT_ARRAY(struct tt_bench_case) cases; /* those measured, then those waiting */
    size_t measured, families;
    struct tt_intern full_names;
    bool has_run, has_wrong_answer;

    int status; /* of the first failure */
    char *failure;
};

#endif
