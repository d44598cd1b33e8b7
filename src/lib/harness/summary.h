/* From trials to conclusions. */
#ifndef TT_HARNESS_SUMMARY_H
#define TT_HARNESS_SUMMARY_H

#include "harness/case.h"
#include "stats/stats.h"

/* Fills in the summaries of cases whose trials were run in rounds, at least one. Returns 0 or -ENOMEM. */
int tt_bench_summarize(struct tt_bench_case *cases, size_t count);

/* Whether more trials would add little to those summaries. */
bool tt_bench_is_precise(const struct tt_bench_case *cases, size_t count);

/* The ratio of the means, whose interval is widened by `blur` at each end. Its ends are NaN if their reach
 * is. */
struct tt_bench_estimate tt_bench_ratio_of(const struct tt_two_means *means, double blur);

/* Leaving out what other processes took is fair only if it treats both sides alike. It does not if one of
 * them waits, and so is excused nothing, or has its work done by another process. So where the medians' ratio
 * on the wall differs clearly from that of the own times, this widens the interval to hold it, and returns
 * true. */
bool tt_bench_allow_for_wall(struct tt_bench_estimate *ratio, double wall_ratio, double own_ratio);

enum tt_bench_verdict tt_bench_verdict_on(struct tt_bench_estimate ratio);

const char *tt_bench_verdict_name(enum tt_bench_verdict verdict);
const char *tt_bench_doubt_name(enum tt_bench_doubt doubt);

#endif
