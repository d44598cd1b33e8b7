/* Draws what befell a thread, each on a lane of its own beside it: time off the CPU, samples, waits, and the
 * turns of its event loop. */
#ifndef TT_EXPORT_LAYERS_H
#define TT_EXPORT_LAYERS_H

#include "export/scene.h"

void tt_layers_draw(struct tt_scene *scene, const struct tt_event *layer);
void tt_layers_draw_turn(struct tt_scene *scene, const struct tt_event *event);

#endif
