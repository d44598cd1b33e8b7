/* A started trace in other programs' formats. Each streams the rest of the events, and returns the trace's
 * status; a failure to write stops it early and is left in output->status. */
#ifndef TT_EXPORT_EXPORT_H
#define TT_EXPORT_EXPORT_H

#include "read/trace.h"

struct tt_flows;

/* `flows` is NULL for no arrows. */
int tt_export_perfetto(struct tt_trace *trace, struct tt_output *output, struct tt_flows *flows);
int tt_export_json(struct tt_trace *trace, struct tt_output *output, struct tt_flows *flows);
int tt_export_csv(struct tt_trace *trace, struct tt_output *output);

#endif
