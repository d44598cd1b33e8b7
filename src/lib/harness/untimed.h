/* The untimed steps around the bodies of one run. */
#ifndef TT_HARNESS_UNTIMED_H
#define TT_HARNESS_UNTIMED_H

#include "harness/case.h"

/* Returns 0, or -errno with the message set. Tear down either way. */
int tt_bench_set_up(struct tt_bench_case *cases, size_t count);
void tt_bench_tear_down(const struct tt_bench_case *cases, size_t count);

/* Each does nothing for a case without that step; the error is then 0. */
void tt_bench_clear(const struct tt_bench_case *item);
void tt_bench_prepare(const struct tt_bench_case *item);
double tt_bench_verify(const struct tt_bench_case *item);

/* Before any body has run: finds the cases that could pass on another's answer, and checks what it can. */
void tt_bench_check_first_answers(struct tt_bench_case *cases, size_t count, size_t earlier);

/* After the trials: finds the cases whose verify step passes a cleared answer. */
void tt_bench_check_cleared_answers(struct tt_bench_case *cases, size_t count);

#endif
