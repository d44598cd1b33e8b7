#include "export/runs.h"

#include "base/assert.h"

/* Returns how many slices are open up to and including the request's run, or 0 if it has none here. */
static size_t find_run(const struct tt_pile *pile, uint64_t mark) {
    size_t count = mark ? pile->open.count : 0;
    while (count && pile->open.items[count - 1].request != mark)
        count--;
    return count;
}

static void find_innermost_request(struct tt_drawn_thread *thread) {
    thread->request = 0;
    for (size_t i = thread->pile.open.count; i && !thread->request; i--)
        thread->request = thread->pile.open.items[i - 1].request;
}

/* Closes a scope's slice on its thread, and draws it anew on a lane, with the spans that are open in it. */
static void move_to_lane(struct tt_scene *scene, struct tt_drawn_request *request, struct tt_pile *pile,
                         size_t count, int64_t time) {
    struct tt_drawing *drawing = &scene->drawing;
    struct tt_details moved = {0};
    tt_details_add_text(&moved, "moved", "it is whole among the requests");
    size_t top = pile->open.count;
    while (pile->open.count >= count)
        tt_pile_close(drawing, pile, time, &moved);
    tt_lanes_assign(drawing, &scene->lanes, request);
    for (size_t i = count; request->lane && i < top; i++) {
        struct tt_span *span = pile->open.items[i].span;
        struct tt_event begin = {
            .site = span->site, .arguments = span->arguments, .arguments_size = span->arguments_size};
        struct tt_mark mark = {.category = TT_CATEGORY_SPAN};
        tt_mark_describe(drawing, &mark, &begin);
        tt_pile_open(drawing, request->lane, pile->open.items[i], &mark, span->begin,
                     &(struct tt_details){0});
    }
}

static void leave_innermost(struct tt_scene *scene, struct tt_drawn_thread *thread, int64_t time) {
    struct tt_drawn_request *request = tt_lanes_find(&scene->lanes, thread->request);
    size_t count = find_run(&thread->pile, thread->request);
    TT_ASSERT(count);
    bool is_whole = thread->pile.open.items[count - 1].is_whole;
    if (is_whole && request) {
        move_to_lane(scene, request, &thread->pile, count, time);
    } else if (is_whole) {
        tt_pile_cut(&scene->drawing, &thread->pile, count - 1, time, "another thread broke the request off");
    } else {
        tt_pile_cut(&scene->drawing, &thread->pile, count, time, "its thread left the request");
        tt_pile_close(&scene->drawing, &thread->pile, time, NULL);
    }
    find_innermost_request(thread);
    if (!request)
        return;
    request->last = tt_later(request->last, time);
    if (!--request->runs && request->lane) {
        request->lane->floor = tt_later(request->lane->floor, request->last);
        request->lane->is_queued = true;
    }
}

void tt_runs_leave(struct tt_scene *scene, struct tt_drawn_thread *thread, size_t count, int64_t time) {
    while (find_run(&thread->pile, thread->request) > count)
        leave_innermost(scene, thread, time);
}

/* Closes the thread's innermost run, and forgets its request. */
static void abandon_innermost(struct tt_scene *scene, struct tt_drawn_thread *thread, int64_t time,
                              const char *reason) {
    struct tt_drawn_request *request = tt_lanes_find(&scene->lanes, thread->request);
    tt_pile_cut(&scene->drawing, &thread->pile, find_run(&thread->pile, thread->request) - 1, time, reason);
    find_innermost_request(thread);
    if (request)
        tt_lanes_abandon(&scene->drawing, &scene->lanes, request, reason);
}

void tt_runs_break_off(struct tt_scene *scene, struct tt_drawn_thread *thread, const char *reason) {
    while (thread->request)
        abandon_innermost(scene, thread, thread->previous, reason);
}

/* Past a gap in the thread that began it, its id may be another request's. A kept interval vouches for it. */
static struct tt_drawn_request *find_request(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_drawn_request *request = tt_lanes_find(&scene->lanes, event->request->mark);
    bool is_kept = event->request->is_kept && event->flags & TT_EVENT_KEPT;
    if (!request || is_kept || scene->threads[request->thread->index].gaps == request->gaps)
        return request;
    tt_lanes_abandon(&scene->drawing, &scene->lanes, request, "history is missing");
    return NULL;
}

static struct tt_flow flow_of(const struct tt_scene *scene, const struct tt_drawn_request *request,
                              enum tt_flow_role role) {
    if (scene->follows_ids)
        return role == TT_FLOW_START ? scene->flow : (struct tt_flow){0};
    return (struct tt_flow){role, request->mark >> TT_LANES_PLACE_BITS};
}

/* `request` is NULL if its begin was not drawn, or it has been abandoned. */
static void start_run(struct tt_scene *scene, struct tt_drawn_request *request, const struct tt_event *event,
                      tt_time time) {
    struct tt_drawing *drawing = &scene->drawing;
    struct tt_pile *pile = tt_scene_pile(scene, event->thread);
    struct tt_mark mark = {.category = TT_CATEGORY_RUN, .name = "request"};
    if (request) {
        bool is_first = event->kind == TT_EVENT_REQUEST_BEGIN;
        mark.category = is_first && !request->lane ? TT_CATEGORY_REQUEST : TT_CATEGORY_RUN;
        mark.flow = flow_of(scene, request, is_first ? TT_FLOW_START : TT_FLOW_STEP);
        tt_lanes_open_slice(drawing, pile, request, mark, time);
        request->last = tt_later(request->last, tt_drawn_time(event->time));
        if (!request->runs++ && request->lane) {
            tt_pile_draw_queue(drawing, request->lane, tt_drawn_time(time));
            request->lane->is_queued = false;
        }
    } else {
        struct tt_details details = {0};
        tt_details_add_request(&details, event->request->id);
        if (!event->request->mark)
            event->request->mark = tt_lanes_new_mark(&scene->lanes);
        tt_pile_open(drawing, pile, (struct tt_open_slice){.request = event->request->mark}, &mark, time,
                     &details);
    }
    find_innermost_request(&scene->threads[event->thread->index]);
}

/* The thread's other runs end at `left_at`, but for those around the request's own. */
static void enter(struct tt_scene *scene, const struct tt_event *event, int64_t left_at, tt_time time) {
    struct tt_drawn_thread *thread = &scene->threads[event->thread->index];
    size_t count = find_run(&thread->pile, event->request->mark);
    tt_runs_leave(scene, thread, count, left_at);
    if (!count)
        start_run(scene, find_request(scene, event), event, time);
}

void tt_runs_catch_up(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_drawn_thread *thread = &scene->threads[event->thread->index];
    if (!event->request) {
        tt_runs_leave(scene, thread, 0, thread->previous);
        return;
    }
    bool was_inside = event->flags & TT_EVENT_HAS_STEP && !scene->drawing.is_filtered;
    if (!thread->request || thread->request != event->request->mark)
        enter(scene, event, thread->previous, was_inside ? event->time - event->step : event->time);
    struct tt_drawn_request *request = tt_lanes_find(&scene->lanes, thread->request);
    if (request)
        request->last = tt_later(request->last, tt_drawn_time(event->time));
}

/* As in the cursor, a scope goes inside the thread's request unless that has the same site. */
static void draw_begin(struct tt_scene *scene, struct tt_drawn_thread *thread, const struct tt_event *event) {
    const struct tt_drawn_request *around = tt_lanes_find(&scene->lanes, thread->request);
    bool nests = event->site->is_scope && (!around || around->site != event->site);
    if (!nests || thread->pile.open.count >= TT_PILE_MOST_SLICES)
        tt_runs_leave(scene, thread, 0, tt_drawn_time(event->time));
    struct tt_drawn_request *request = tt_lanes_add(&scene->drawing, &scene->lanes, event);
    if (!request)
        return;
    request->gaps = thread->gaps;
    if (!event->site->is_scope)
        tt_lanes_assign(&scene->drawing, &scene->lanes, request);
    start_run(scene, request, event, event->time);
}

static const char *why_orphan(const struct tt_request *request) {
    if (!request->site)
        return "its begin is not in the trace";
    return request->has_gap ? "history is missing" : "another open request had its id";
}

/* The end on a thread that is not in the request: an instant, for the last arrow to point at. */
static void draw_end_from_outside(struct tt_scene *scene, struct tt_drawn_request *request,
                                  const struct tt_event *event) {
    struct tt_drawing *drawing = &scene->drawing;
    struct tt_mark mark =
        tt_mark_on(drawing, event->thread, TT_LANE_THREAD, TT_CATEGORY_POINT, tt_drawn_time(event->time));
    struct tt_details details = {0};
    tt_details_add_request(&details, event->key);
    tt_mark_describe(drawing, &mark, event);
    mark.details = &details;
    if (request && tt_event_closes_request(event))
        mark.flow = flow_of(scene, request, TT_FLOW_END);
    drawing->canvas->instant(drawing->canvas, &mark);
    if (request && !request->lane) {
        struct tt_drawn_thread *owner = &scene->threads[request->thread->index];
        tt_runs_leave(scene, owner, find_run(&owner->pile, request->mark) - 1, owner->previous);
    }
}

static void draw_end(struct tt_scene *scene, struct tt_drawn_thread *thread, const struct tt_event *event) {
    struct tt_drawing *drawing = &scene->drawing;
    int64_t time = tt_drawn_time(event->time);
    uint64_t mark = event->request ? event->request->mark : 0;
    size_t count = find_run(&thread->pile, mark);
    struct tt_drawn_request *request = tt_lanes_find(&scene->lanes, mark);
    bool is_whole = count && thread->pile.open.items[count - 1].is_whole;
    /* A scope's own slice is on another thread, which this end does not close. */
    if (count && request && !request->lane && !is_whole) {
        tt_runs_leave(scene, thread, count - 1, time);
        count = 0;
    }
    if (count)
        tt_runs_leave(scene, thread, count, time);
    else
        draw_end_from_outside(scene, request, event);
    /* Leaving may have taken its lane. */
    request = tt_lanes_find(&scene->lanes, mark);
    if (!tt_event_closes_request(event)) {
        if (count)
            abandon_innermost(scene, thread, time, why_orphan(event->request));
        else if (request)
            tt_lanes_abandon(drawing, &scene->lanes, request, why_orphan(event->request));
        return;
    }
    if (count) {
        tt_pile_cut(drawing, &thread->pile, count, time, "its request ended first");
        tt_pile_finish(drawing, &thread->pile, event->time);
        find_innermost_request(thread);
    }
    if (request)
        tt_lanes_finish(drawing, &scene->lanes, request, event->time);
    else if (!is_whole)
        tt_spares_draw(drawing, &scene->spares[event->thread->process->index], event);
}

void tt_runs_draw(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_drawn_thread *thread = &scene->threads[event->thread->index];
    int64_t time = tt_drawn_time(event->time);
    if (event->kind == TT_EVENT_REQUEST_BEGIN) {
        draw_begin(scene, thread, event);
    } else if (event->kind == TT_EVENT_REQUEST_ENTER) {
        enter(scene, event, time, event->time);
    } else if (event->kind == TT_EVENT_REQUEST_END) {
        draw_end(scene, thread, event);
    } else {
        if (event->request)
            tt_runs_catch_up(scene, event);
        tt_runs_leave(scene, thread, 0, time);
    }
}
