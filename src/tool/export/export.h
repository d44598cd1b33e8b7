/* A trace in other programs' formats. Each starts the cursor, streams its events, and returns the cursor's
 * status; a failure to write stops it early and is left in output->status. */
#ifndef TT_EXPORT_EXPORT_H
#define TT_EXPORT_EXPORT_H

#include "read/cursor.h"

struct tt_flows;

/* `flows` is NULL for no arrows. */
int tt_export_perfetto(struct tt_cursor *cursor, struct tt_output *output, struct tt_flows *flows);
int tt_export_json(struct tt_cursor *cursor, struct tt_output *output, struct tt_flows *flows);
int tt_export_csv(struct tt_cursor *cursor, struct tt_output *output);

/* It writes nothing until the end, and holds each distinct stack. */
int tt_export_folded(struct tt_cursor *cursor, struct tt_output *output);

#endif
