/* Draws spans: on the lane of their request if it has one, and else on their thread's track. */
#ifndef TT_EXPORT_NESTING_H
#define TT_EXPORT_NESTING_H

#include "export/scene.h"

void tt_nesting_draw_begin(struct tt_scene *scene, const struct tt_event *event);
void tt_nesting_draw_end(struct tt_scene *scene, const struct tt_event *event);

/* Closes the spans that the cursor has cut, at the thread's previous event. `break_off` is why the thread's
 * history stops there, or NULL if it goes on. */
void tt_nesting_draw_cuts(struct tt_scene *scene, const struct tt_thread *thread, const struct tt_span *cut,
                          const char *break_off);

#endif
