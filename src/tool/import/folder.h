/* A folder as a TRACE: the traces and core dumps directly in it, told by their content. */
#ifndef TT_IMPORT_FOLDER_H
#define TT_IMPORT_FOLDER_H

#include "read/trace.h"

/* It owns its texts. */
typedef TT_ARRAY(char *) tt_paths;

/* Appends the path; or for a folder its traces, by name, with a note in `trace` of what is passed over.
 * `trace` may be NULL. Returns 0, or -errno with the message set. */
int tt_paths_add(tt_paths *paths, const char *path, struct tt_trace *trace);

void tt_paths_free(tt_paths *paths);

#endif
