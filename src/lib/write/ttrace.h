/* Events as a saved .ttrace file, from any source and through any filter. */
#ifndef TT_WRITE_TTRACE_H
#define TT_WRITE_TTRACE_H

#include "read/cursor.h"

/* A longer line of a text trace is cut, with a note. */
enum { TT_TTRACE_MAX_LINE = 3600 };

/* Starts the cursor and writes all of it. Returns the cursor's status; a failure to write stops it early and
 * is left in output->status. */
int tt_ttrace_write(struct tt_cursor *cursor, struct tt_output *output);

#endif
