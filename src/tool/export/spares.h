/* Spare lanes, for spans and requests that were cut short on their own track and then ended after all. */
#ifndef TT_EXPORT_SPARES_H
#define TT_EXPORT_SPARES_H

#include "export/drawing.h"

struct tt_spare_lane {
    uint32_t track;
    uint32_t height;      /* of its last slice, with those inside it */
    int64_t start, end;   /* of that slice */
    int64_t previous_end; /* of the slice before it */
};

/* Those of one process. Zeroed, there are none. Release with free(spares.items). */
typedef TT_ARRAY(struct tt_spare_lane) tt_spares;

/* Draws whole what `end` closes. With no lane to be had, it draws a point that has the duration. */
void tt_spares_draw(struct tt_drawing *drawing, tt_spares *spares, const struct tt_event *end);

#endif
