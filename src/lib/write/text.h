/* Events as the lines of a text trace. */
#ifndef TT_WRITE_TEXT_H
#define TT_WRITE_TEXT_H

#include "read/cursor.h"

enum tt_text_option {
    TT_TEXT_NO_LABELS = 1,
    /* Leave out what came before the start of any wrapped ring, and note the cut. */
    TT_TEXT_COMMON_HISTORY = 2,
    /* Only PerfUtils' own lines, and notes of what was lost. */
    TT_TEXT_BARE = 4,
};

/* Starts the cursor and writes all it reads: headers, notes and events. Returns the cursor's status; a
 * failure to write stops it early and is left in output->status. */
int tt_text_write(struct tt_cursor *cursor, struct tt_output *output, unsigned options);

/* The same, with whatever `write_prefix` appends at the start of each event's line. */
typedef void tt_text_prefix(const struct tt_event *event, struct tt_output *output);
int tt_text_write_prefixed(struct tt_cursor *cursor, struct tt_output *output, unsigned options,
                           tt_text_prefix *write_prefix);

/* The same with a cursor of its own. */
int tt_text_write_trace(struct tt_trace *trace, struct tt_output *output, unsigned options);

#endif
