/* Adds files that are named together. Snapshots of one run go into one index, so that each of their events
 * counts once. */
#ifndef TT_IMPORT_RUNS_H
#define TT_IMPORT_RUNS_H

#include "read/trace.h"

/* "-" is stdin. A file with no events is only a note, unless all are so. Returns 0, or -errno with the
 * message set. */
int tt_import_add_paths(struct tt_trace *trace, size_t count, char *const *paths);

#endif
