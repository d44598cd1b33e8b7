/* What to do about a result that is flagged. */
#ifndef TT_HARNESS_ADVICE_H
#define TT_HARNESS_ADVICE_H

#include "harness/report.h"

/* A line for each kind of flag in the table of one run. */
void tt_bench_write_advice(const struct tt_bench_report *report, struct tt_output *output);

/* Says on stderr what is wrong or unproven, whatever the format. Returns -EDOM, with the message set, if an
 * answer was wrong, and else 0. */
int tt_bench_warn_of_problems(const struct tt_bench_report *report);

#endif
