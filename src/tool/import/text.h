/* A text trace, in any dialect, as a source of events. */
#ifndef TT_IMPORT_TEXT_H
#define TT_IMPORT_TEXT_H

#include "read/trace.h"

/* Takes the descriptor, which must be of a regular file, and reads it through once for its threads and
 * warnings. Returns 0 or -errno: -ENODATA for a trace that says it has no events, after which the trace is
 * still of use. */
int tt_import_add_text(struct tt_trace *trace, int fd, const char *name);

#endif
