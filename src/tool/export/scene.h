/* All that a timeline remembers from one event to the next. */
#ifndef TT_EXPORT_SCENE_H
#define TT_EXPORT_SCENE_H

#include "export/lanes.h"
#include "export/spares.h"
#include "export/turn.h"

struct tt_drawn_thread {
    struct tt_pile pile; /* its own track */
    int64_t previous;    /* its last event's time */
    /* Slices on a lane must not overlap, so each has a time before which nothing more may start. Only a clock
     * that stepped back, or a caller's own stamp, runs into it. */
    int64_t floors[TT_LANE_COUNT];
    uint64_t request; /* the mark of the innermost request on its pile, or 0 */
    uint64_t gaps;
    struct tt_turn turn;
};

struct tt_scene {
    struct tt_drawing drawing;
    struct tt_drawn_thread *threads;
    tt_spares *spares; /* by process */
    struct tt_lanes lanes;
    bool follows_ids;      /* arrows are those of --by-id, and not the requests' own */
    struct tt_flow flow;   /* if so, the current event's */
    struct tt_output text; /* for a remark */
};

static inline struct tt_pile *tt_scene_pile(struct tt_scene *scene, const struct tt_thread *thread) {
    struct tt_pile *pile = &scene->threads[thread->index].pile;
    if (!pile->track)
        pile->track = tt_tracks_lane(&scene->drawing.tracks, thread, TT_LANE_THREAD);
    return pile;
}

static inline void tt_scene_draw_point(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_drawing *drawing = &scene->drawing;
    struct tt_mark mark =
        tt_mark_on(drawing, event->thread, TT_LANE_THREAD, TT_CATEGORY_POINT, tt_drawn_time(event->time));
    tt_mark_describe(drawing, &mark, event);
    mark.flow = scene->flow;
    drawing->canvas->instant(drawing->canvas, &mark);
}

/* Draws from `mark->time`, or as soon after as the lane is free. */
static inline void tt_scene_fill_lane(struct tt_scene *scene, int64_t *floor, struct tt_mark *mark,
                                      int64_t end) {
    mark->time = tt_later(mark->time, *floor);
    *floor = tt_later(mark->time, end);
    scene->drawing.canvas->slice(scene->drawing.canvas, mark, *floor);
}

#endif
