/* What `diff` and `report` do when they are given the JSON of benchmark programs. Both return an exit status.
 */
#ifndef TT_CLI_BENCHMARKS_H
#define TT_CLI_BENCHMARKS_H

#include "benchmarks/files.h"

/* `limit` is that of --fail-above, or NULL. */
int tt_command_diff_benchmarks(char **paths, const char *format, const double *limit);
int tt_command_report_benchmarks(const char *page, int count, char **paths, bool has_requests);

#endif
