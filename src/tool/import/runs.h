/* Adds files and processes that are named together. Snapshots of one run go into one index, so that each of
 * their events counts once. */
#ifndef TT_IMPORT_RUNS_H
#define TT_IMPORT_RUNS_H

#include "read/trace.h"

struct tt_inputs {
    char *const *paths; /* of files and folders; "-" is stdin */
    size_t path_count;
    const char *const *pids; /* of running processes, as they were typed */
    size_t pid_count;
};

/* An input with no events is only a note, unless all are so. Returns 0, or -errno with the message set. */
int tt_import_add_inputs(struct tt_trace *trace, const struct tt_inputs *inputs);

#endif
