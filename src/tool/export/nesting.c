#include "export/nesting.h"

#include "export/runs.h"

/* In place of a pile: the span is too deep for a slice, so its begin and its end are points. */
enum { DRAWN_AS_POINTS = 1 };

/* Threads that are in a request together keep their spans on their own tracks, since those may overlap. */
static struct tt_pile *choose_pile(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_drawn_request *request =
        event->request ? tt_lanes_find(&scene->lanes, event->request->mark) : NULL;
    struct tt_pile *lane = request ? request->lane : NULL;
    if (lane) {
        const struct tt_span *outer = event->span->outer, *top = lane->open.items[lane->open.count - 1].span;
        bool has_open_outer = outer && outer->mark > DRAWN_AS_POINTS;
        if (has_open_outer ? top == outer : !top && request->runs == 1)
            return lane;
    }
    return tt_scene_pile(scene, event->thread);
}

void tt_nesting_draw_begin(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_drawing *drawing = &scene->drawing;
    struct tt_pile *pile = tt_event_opens_span(event) ? choose_pile(scene, event) : NULL;
    if (!pile || (pile->open.count >= TT_PILE_MOST_SPANS &&
                  !tt_pile_make_room(drawing, pile, scene->threads[event->thread->index].previous))) {
        if (pile)
            event->span->mark = DRAWN_AS_POINTS;
        tt_scene_draw_point(scene, event);
        return;
    }
    struct tt_mark mark = {.category = TT_CATEGORY_SPAN, .flow = scene->flow};
    struct tt_details details;
    details.count = 0;
    tt_mark_describe(drawing, &mark, event);
    tt_pile_open(drawing, pile, (struct tt_open_slice){.span = event->span}, &mark, event->time, &details);
}

/* What it enclosed has been written already, and cannot be put inside it, so it gets a lane of its own. */
static void draw_orphan(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_details details = {0};
    tt_details_add_text(&details, "orphan", "its begin is not in the trace");
    struct tt_mark mark = tt_mark_on(&scene->drawing, event->thread, TT_LANE_CUT, TT_CATEGORY_CUT, 0);
    mark.name = "span whose name is lost";
    mark.name_id = TT_NAME_LOST;
    if (event->site->begin) {
        tt_mark_name(&scene->drawing, &mark, event->site->begin, event);
        mark.event = event;
    }
    mark.details = &details;
    tt_scene_fill_lane(scene, &scene->threads[event->thread->index].floors[TT_LANE_CUT], &mark,
                       tt_drawn_time(event->time));
}

/* Makes the span the innermost slice of its pile. Runs inside it start again at the thread's next event. */
static void uncover(struct tt_scene *scene, const struct tt_thread *thread, const struct tt_span *span,
                    int64_t time) {
    struct tt_pile *pile = tt_pile_of(span);
    size_t count = pile->open.count;
    while (pile->open.items[count - 1].span != span)
        count--;
    if (count == pile->open.count)
        return;
    /* Only a thread's pile has runs inside spans, and it is nearly always this thread's. */
    for (size_t i = 0; i < scene->drawing.tracks.trace->threads.count; i++) {
        struct tt_drawn_thread *owner =
            &scene->threads[(thread->index + i) % scene->drawing.tracks.trace->threads.count];
        if (&owner->pile == pile) {
            tt_runs_leave(scene, owner, count, time);
            break;
        }
    }
    tt_pile_cut(&scene->drawing, pile, count, time, "the span around it ended first");
}

void tt_nesting_draw_end(struct tt_scene *scene, const struct tt_event *event) {
    if (event->flags & TT_EVENT_ORPHAN) {
        draw_orphan(scene, event);
    } else if (event->span->mark == DRAWN_AS_POINTS) {
        tt_scene_draw_point(scene, event);
    } else if (!event->span->mark) {
        tt_spares_draw(&scene->drawing, &scene->spares[event->thread->process->index], event);
    } else {
        uncover(scene, event->thread, event->span, tt_drawn_time(event->time));
        tt_pile_finish(&scene->drawing, tt_pile_of(event->span), event->time);
    }
}

static const char *why_cut(const struct tt_span *span, const char *break_off) {
    static const char *const reasons[] = {[TT_CUT_BY_OUTER] = "the span around it ended first",
                                          [TT_CUT_BY_REQUEST] = "its request ended first",
                                          [TT_CUT_BY_DEPTH] = "too many spans were open"};
    if (span->end_is_hidden)
        return "its end was filtered out";
    return span->cut_by ? reasons[span->cut_by] : break_off ? break_off : "history is missing";
}

void tt_nesting_draw_cuts(struct tt_scene *scene, const struct tt_thread *thread, const struct tt_span *cut,
                          const char *break_off) {
    struct tt_drawing *drawing = &scene->drawing;
    struct tt_drawn_thread *state = &scene->threads[thread->index];
    int64_t time = tt_later(state->previous, state->pile.floor);
    bool is_marked = false;
    for (; cut; cut = cut->next_cut) {
        if (!cut->mark)
            continue;
        struct tt_details details = tt_details_unfinished(why_cut(cut, break_off));
        if (!is_marked) {
            struct tt_mark mark = tt_mark_on(drawing, thread, TT_LANE_CUT, TT_CATEGORY_CUT, time);
            mark.name = "unfinished span";
            mark.details = &details;
            drawing->canvas->instant(drawing->canvas, &mark);
            state->floors[TT_LANE_CUT] = tt_later(time, state->floors[TT_LANE_CUT]);
            is_marked = true;
        }
        /* The thread's requests break off with it, after their own spans and before those around them. */
        if (break_off && !cut->is_in_request && !cut->cut_by && !cut->end_is_hidden)
            tt_runs_break_off(scene, state, break_off);
        if (cut->mark > DRAWN_AS_POINTS) {
            uncover(scene, thread, cut, time);
            tt_pile_close(drawing, tt_pile_of(cut), time, &details);
        }
    }
    if (break_off)
        tt_runs_break_off(scene, state, break_off);
}
