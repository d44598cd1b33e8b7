/* Turns events into slices, instants and samples, whatever the file format. */
#ifndef TT_EXPORT_TIMELINE_H
#define TT_EXPORT_TIMELINE_H

#include "export/canvas.h"
#include "export/flows.h"
#include "read/cursor.h"

/* Returns as tt_export_perfetto() does. */
int tt_timeline_draw(struct tt_cursor *cursor, struct tt_canvas *canvas, struct tt_flows *flows);

#endif
