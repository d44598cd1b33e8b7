#include "export/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "export/layers.h"
#include "export/nesting.h"
#include "export/runs.h"

const char *const tt_category_names[TT_CATEGORY_COUNT] = {"point",  "span", "step",    "off_cpu", "gap",
                                                          "cut",    "note", "request", "run",     "queue",
                                                          "sample", "wait", "idle",    "turn"};

const char *const tt_argument_names[TT_MAX_ARGUMENTS] = {"arg1", "arg2", "arg3", "arg4",
                                                         "arg5", "arg6", "arg7", "arg8"};

static void draw_gap(struct tt_scene *scene, struct tt_drawn_thread *state, const struct tt_event *event,
                     int64_t time) {
    struct tt_mark mark =
        tt_mark_on(&scene->drawing, event->thread, TT_LANE_STEPS, TT_CATEGORY_GAP, state->previous);
    mark.name = tt_gap_text(event->gap);
    tt_scene_fill_lane(scene, &state->floors[TT_LANE_STEPS], &mark, time);
}

/* A count belongs to the whole step, so its sample stands at the step's start. */
static void draw_counts(struct tt_scene *scene, const struct tt_event *event, int64_t start) {
    for (uint32_t left = event->counts->counted; left; left &= left - 1) {
        unsigned counter = (unsigned)__builtin_ctz(left);
        uint64_t count = event->counts->values[counter];
        struct tt_argument value = {.as_signed = count > INT64_MAX ? INT64_MAX : (int64_t)count};
        scene->drawing.canvas->sample(scene->drawing.canvas,
                                      tt_tracks_counter(&scene->drawing.tracks, event->thread, counter),
                                      start, &value);
    }
}

static void draw_step(struct tt_scene *scene, struct tt_drawn_thread *state, const struct tt_event *event,
                      int64_t time) {
    struct tt_mark mark =
        tt_mark_on(&scene->drawing, event->thread, TT_LANE_STEPS, TT_CATEGORY_STEP, state->previous);
    tt_mark_name(&scene->drawing, &mark, event->site, event);
    struct tt_details details;
    details.count = 0;
    if (event->step < 0 || state->previous < state->floors[TT_LANE_STEPS])
        tt_details_add_time(&details, "true_duration_ns", event->step);
    if (event->overhead)
        tt_details_add_time(&details, "recorder_ns", event->overhead);
    if (event->off_cpu)
        tt_details_add_time(&details, "off_cpu_ns", event->off_cpu);
    mark.details = details.count ? &details : NULL;
    tt_scene_fill_lane(scene, &state->floors[TT_LANE_STEPS], &mark, time);
    if (event->counts)
        draw_counts(scene, event, mark.time);
}

static void draw_value(struct tt_scene *scene, const struct tt_event *event, int64_t time) {
    struct tt_argument values[TT_MAX_ARGUMENTS], *value = values;
    /* What no plot can show is still an event. */
    if (!tt_event_arguments(event, values) || value->kind > TT_ARGUMENT_DOUBLE ||
        (value->kind == TT_ARGUMENT_DOUBLE && !isfinite(value->as_double))) {
        tt_scene_draw_point(scene, event);
        return;
    }
    if (value->kind == TT_ARGUMENT_UNSIGNED && value->as_unsigned > INT64_MAX)
        *value = (struct tt_argument){.kind = TT_ARGUMENT_DOUBLE, .as_double = (double)value->as_unsigned};
    else if (value->kind == TT_ARGUMENT_UNSIGNED)
        value->kind = TT_ARGUMENT_SIGNED;
    scene->drawing.canvas->sample(scene->drawing.canvas, tt_tracks_value(&scene->drawing.tracks, event), time,
                                  value);
}

static void draw_event(struct tt_scene *scene, const struct tt_event *event) {
    struct tt_drawn_thread *state = &scene->threads[event->thread->index];
    int64_t time = tt_drawn_time(event->time);
    if (event->flags & TT_EVENT_HAS_CUT || event->gap)
        tt_nesting_draw_cuts(scene, event->thread, event->flags & TT_EVENT_HAS_CUT ? event->cut : NULL,
                             event->gap ? tt_gap_text(event->gap) : NULL);
    if (event->gap) {
        state->gaps++;
        draw_gap(scene, state, event, time);
    }
    if (tt_event_is_layer(event)) {
        tt_layers_draw(scene, event);
        return;
    }
    if (event->flags & TT_EVENT_HAS_STEP)
        draw_step(scene, state, event, time);
    else
        state->floors[TT_LANE_CUT] = tt_later(time, state->floors[TT_LANE_CUT]);
    if ((event->request || state->request) && !tt_event_marks_request(event))
        tt_runs_catch_up(scene, event);

    if (event->kind == TT_EVENT_POINT)
        tt_scene_draw_point(scene, event);
    else if (event->kind == TT_EVENT_BEGIN)
        tt_nesting_draw_begin(scene, event);
    else if (event->kind == TT_EVENT_END)
        tt_nesting_draw_end(scene, event);
    else if (event->kind == TT_EVENT_VALUE)
        draw_value(scene, event, time);
    else
        tt_runs_draw(scene, event);
    state->previous = time;
}

static void draw_notes(struct tt_scene *scene, const struct tt_trace *trace) {
    if (!trace->notes.count)
        return;
    struct tt_mark mark = {.track = tt_tracks_add_notes(&scene->drawing.tracks),
                           .category = TT_CATEGORY_NOTE};
    for (size_t i = 0; i < trace->notes.count; i++) {
        mark.name = trace->notes.items[i].text;
        scene->drawing.canvas->instant(scene->drawing.canvas, &mark);
    }
}

static void draw_unfinished(struct tt_scene *scene, struct tt_cursor *cursor) {
    const struct tt_trace *trace = cursor->trace;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct tt_thread *thread = trace->threads.items[i];
        tt_nesting_draw_cuts(scene, thread, tt_cursor_cut_spans(cursor, thread), "the trace ends");
    }
    for (size_t i = 0; i < scene->lanes.requests.count; i++)
        if (scene->lanes.requests.items[i].mark)
            tt_lanes_abandon(&scene->drawing, &scene->lanes, &scene->lanes.requests.items[i],
                             "its end is not in the trace");
}

static int draw_all(struct tt_scene *scene, struct tt_cursor *cursor, struct tt_flows *flows) {
    const struct tt_output *output = scene->drawing.canvas->output;
    for (const struct tt_event *event; !output->status && (event = tt_cursor_next(cursor));) {
        if (event->site->is_turn)
            tt_layers_draw_turn(scene, event);
        else if (flows && tt_flows_follow(flows, event, &scene->flow))
            return -ENOMEM;
        else
            draw_event(scene, event);
    }
    if (output->status || tt_cursor_status(cursor))
        return tt_cursor_status(cursor);
    draw_unfinished(scene, cursor);
    int status = tt_cursor_note_faults(cursor);
    draw_notes(scene, cursor->trace);
    return status;
}

static void free_scene(struct tt_scene *scene, const struct tt_trace *trace) {
    for (size_t i = 0; scene->threads && i < trace->threads.count; i++)
        free(scene->threads[i].pile.open.items);
    for (size_t i = 0; scene->spares && i < trace->processes.count; i++)
        free(scene->spares[i].items);
    free(scene->threads);
    free(scene->spares);
    tt_output_close(&scene->text);
    tt_lanes_free(&scene->lanes);
    tt_names_close(&scene->drawing.names);
    tt_tracks_close(&scene->drawing.tracks);
}

int tt_timeline_draw(struct tt_cursor *cursor, struct tt_canvas *canvas, struct tt_flows *flows) {
    struct tt_trace *trace = cursor->trace;
    struct tt_scene scene = {.drawing = {.canvas = canvas, .is_filtered = cursor->keep},
                             .threads = calloc(trace->threads.count + 1, sizeof *scene.threads),
                             .spares = calloc(trace->processes.count + 1, sizeof *scene.spares),
                             .follows_ids = flows};
    int status = scene.threads && scene.spares ? tt_output_open_memory(&scene.text) : tt_error_no_memory();
    status = status ? status : tt_tracks_open(&scene.drawing.tracks, trace, canvas);
    status = status ? status : tt_cursor_start(cursor, TT_CURSOR_LAYERS | TT_CURSOR_BARE_TURNS);
    status = status ? status : tt_names_open(&scene.drawing.names, trace, NULL);
    status = status ? status : draw_all(&scene, cursor, flows);
    free_scene(&scene, trace);
    return status;
}
