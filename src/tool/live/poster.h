/* Switches the call sites of a running process, by the board of each of its pools (format/board.h). It writes
 * to nothing but a pool, which the process never unmaps: to the board, and to one byte of each open block. */
#ifndef TT_LIVE_POSTER_H
#define TT_LIVE_POSTER_H

#include "format/patterns.h"
#include "live/attach.h"

/* Adds a pattern to the end of a list, and drops those that it leaves without effect. Returns false if the
 * list would be too long. */
bool tt_patterns_append(char list[TT_MAX_PATTERNS + 1], struct tt_pattern pattern);

/* Appends `patterns` to those that the process has, and waits a moment for it to put them in force. Returns 1
 * if it has, 0 if it will at its next event, or -errno with the message set. */
int tt_poster_switch(struct tt_attachment *attachment, const char *patterns);

#endif
