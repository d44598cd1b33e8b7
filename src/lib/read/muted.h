/* What a trace says of the functions that TIMETRACE_FUNCTIONS=auto stopped recording. */
#ifndef TT_READ_MUTED_H
#define TT_READ_MUTED_H

#include "read/trace.h"

/* For a trace that is laid out: adds a note that names the first few, if there are any and it has none.
 * Returns 0 or -ENOMEM.
 */
int tt_muted_note(struct tt_trace *trace);

#endif
