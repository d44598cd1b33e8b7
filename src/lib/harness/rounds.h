/* Runs the implementations of one group, from setup to teardown. */
#ifndef TT_HARNESS_ROUNDS_H
#define TT_HARNESS_ROUNDS_H

#include "harness/counting.h"
#include "harness/options.h"

/* Fills in the trials and the summaries of one or more cases, which follow `earlier` that have been run.
 * Returns 0, or -errno with the message set. */
int tt_bench_run_rounds(struct tt_bench_case *cases, size_t count, size_t earlier,
                        const struct tt_bench_settings *settings, struct tt_bench_counting *counting);

#endif
