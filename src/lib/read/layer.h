/* Layers in words, and where they are missing. */
#ifndef TT_READ_LAYER_H
#define TT_READ_LAYER_H

#include "read/event.h"

/* Appends what a line has after a layer's message, escaped. */
void tt_layer_describe(const struct tt_event *layer, struct tt_output *output);

/* Appends "get (db.c:12) < serve < main", escaped. */
void tt_stack_describe(const struct tt_stack *stack, struct tt_output *output);

/* Whether layers of this source were dropped at any time from `from` to `to`. If so, the lack of one there
 * means nothing. */
bool tt_process_lacks(const struct tt_process *process, enum tt_layer_source source, tt_time from,
                      tt_time to);

#endif
