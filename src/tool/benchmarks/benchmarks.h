/* `timetrace diff` and `timetrace report`, for the JSON of benchmark programs. */
#ifndef TT_BENCHMARKS_BENCHMARKS_H
#define TT_BENCHMARKS_BENCHMARKS_H

#include "base/table.h"
#include "benchmarks/comparison.h"
#include "benchmarks/files.h"

/* A failure is left in output->status. */
void tt_benchmarks_write_table(const struct tt_comparison *comparison, struct tt_output *output,
                               enum tt_table_format format);

/* Returns whether a benchmark is wrong, or slower than `limit` percent allows, and names those on stderr; or
 * -EINVAL, with the message set, if none could be judged. */
int tt_benchmarks_gate(const struct tt_comparison *comparison, double limit);

/* One page: of the second side alone if the first is empty. */
void tt_benchmarks_write_page(const struct tt_comparison *comparison, struct tt_output *html);

#endif
