/* Finds and reads the files of benchmark results. */
#ifndef TT_BENCHMARKS_FILES_H
#define TT_BENCHMARKS_FILES_H

#include "benchmarks/results.h"

/* Whether any of the paths is a benchmark's JSON, or a folder of them. It reads nothing from a pipe. */
bool tt_results_are_among(int count, char *const *paths);

/* Adds a file, "-" for stdin, or each file in a folder, as a run. Returns 0, or -errno with the message set.
 */
int tt_results_load(struct tt_results *results, const char *path);

#endif
