/* Draws the program's requests. A *run* is a slice on a thread's track for the time that the thread was in a
 * request, and arrows join one request's runs. A scope's first run stands for the whole request, which gets a
 * lane only if its thread leaves it. Every other request has a lane from its begin. */
#ifndef TT_EXPORT_RUNS_H
#define TT_EXPORT_RUNS_H

#include "export/scene.h"

/* For any other event than a request's own. It ends or starts runs if the thread has changed requests without
 * such an event: under a filter, or at the end of a request inside another. */
void tt_runs_catch_up(struct tt_scene *scene, const struct tt_event *event);

/* For a request's own event. */
void tt_runs_draw(struct tt_scene *scene, const struct tt_event *event);

/* Ends the thread's runs above the first `count` slices of its pile, and the spans in them. */
void tt_runs_leave(struct tt_scene *scene, struct tt_drawn_thread *thread, size_t count, int64_t time);

/* Where the thread's history breaks off: the requests that it is in are unfinished. */
void tt_runs_break_off(struct tt_scene *scene, struct tt_drawn_thread *thread, const char *reason);

#endif
