#include "export/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "analyze/names.h"
#include "base/error.h"
#include "export/tracks.h"

const char *const tt_category_names[TT_CATEGORY_COUNT] = {"point", "span", "step", "off_cpu",
                                                          "gap",   "cut",  "note"};

const char *const tt_argument_names[TT_MAX_ARGUMENTS] = {"arg1", "arg2", "arg3", "arg4",
                                                         "arg5", "arg6", "arg7", "arg8"};

enum { NAME_BLOCKED = 1, NAME_PREEMPTED, NAME_LOST, FIRST_SITE_NAME };

/* Slices on a track must not overlap, so each track has a time before which nothing more may start. Only a
 * clock that stepped back, or a caller's own stamp, runs into it. */
struct thread_state {
    int64_t previous; /* the last event's time */
    int64_t floors[TT_LANE_COUNT];
};

struct timeline {
    struct tt_canvas *canvas;
    struct tt_flows *flows;
    struct tt_tracks tracks;
    struct tt_names names;
    struct thread_state *threads;
};

static int64_t nanoseconds(tt_time time) {
    return time < 0 ? 0 : (int64_t)(((uint64_t)time + TT_TIME_PER_NS / 2) / TT_TIME_PER_NS);
}

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static void add_text(struct tt_details *details, const char *name, const char *text) {
    details->items[details->count++] = (struct tt_detail){.name = name, .text = text};
}

static void add_time(struct tt_details *details, const char *name, tt_time time) {
    details->items[details->count++] =
        (struct tt_detail){.name = name, .number = (double)time / TT_TIME_PER_NS};
}

static inline struct tt_mark mark_on(struct timeline *timeline, const struct tt_thread *thread,
                                     enum tt_lane lane, enum tt_category category, int64_t time) {
    return (struct tt_mark){
        .track = tt_tracks_lane(&timeline->tracks, thread, lane), .category = category, .time = time};
}

static inline void name_after(struct timeline *timeline, struct tt_mark *mark, const struct tt_site *site,
                              const struct tt_event *event) {
    int number = tt_names_of(&timeline->names, site, event->arguments, event->arguments_size);
    if (number < 0)
        timeline->canvas->output->status = number;
    mark->name = number < 0 ? site->name : tt_names_text(&timeline->names, number);
    mark->name_id = number < 0 ? 0 : FIRST_SITE_NAME + number;
}

static void close_unfinished(struct timeline *timeline, const struct tt_thread *thread,
                             const struct tt_span *cut, const char *reason) {
    struct thread_state *state = &timeline->threads[thread->index];
    if (!cut)
        return;
    int64_t time = later(state->previous, state->floors[TT_LANE_THREAD]);
    state->floors[TT_LANE_THREAD] = time;
    struct tt_details details = {0};
    add_text(&details, "unfinished", reason);
    struct tt_mark mark = mark_on(timeline, thread, TT_LANE_CUT, TT_CATEGORY_CUT, time);
    mark.name = "unfinished span";
    mark.details = &details;
    timeline->canvas->instant(timeline->canvas, &mark);
    state->floors[TT_LANE_CUT] = later(time, state->floors[TT_LANE_CUT]);
    uint32_t track = tt_tracks_lane(&timeline->tracks, thread, TT_LANE_THREAD);
    for (; cut; cut = cut->next_cut)
        if (cut->depth < TT_TIMELINE_MAX_DEPTH)
            timeline->canvas->end(timeline->canvas, track, time, &details);
}

/* Draws from `mark->time`, or as soon after as the lane is free. */
static inline void fill_lane(struct timeline *timeline, int64_t *floor, struct tt_mark *mark, int64_t end) {
    mark->time = later(mark->time, *floor);
    *floor = later(mark->time, end);
    timeline->canvas->slice(timeline->canvas, mark, *floor);
}

static void draw_gap(struct timeline *timeline, struct thread_state *state, const struct tt_event *event,
                     int64_t time) {
    struct tt_mark mark = mark_on(timeline, event->thread, TT_LANE_STEPS, TT_CATEGORY_GAP, state->previous);
    mark.name = tt_gap_text(event->gap);
    fill_lane(timeline, &state->floors[TT_LANE_STEPS], &mark, time);
}

/* A count belongs to the whole step, so its sample stands at the step's start. */
static void draw_counts(struct timeline *timeline, const struct tt_event *event, int64_t start) {
    for (uint32_t left = event->counts->counted; left; left &= left - 1) {
        unsigned counter = (unsigned)__builtin_ctz(left);
        uint64_t count = event->counts->values[counter];
        struct tt_argument value = {.as_signed = count > INT64_MAX ? INT64_MAX : (int64_t)count};
        timeline->canvas->sample(timeline->canvas,
                                 tt_tracks_counter(&timeline->tracks, event->thread, counter), start, &value);
    }
}

static void draw_step(struct timeline *timeline, struct thread_state *state, const struct tt_event *event,
                      int64_t time) {
    struct tt_mark mark = mark_on(timeline, event->thread, TT_LANE_STEPS, TT_CATEGORY_STEP, state->previous);
    name_after(timeline, &mark, event->site, event);
    struct tt_details details;
    details.count = 0;
    if (event->step < 0 || state->previous < state->floors[TT_LANE_STEPS])
        add_time(&details, "true_duration_ns", event->step);
    if (event->overhead)
        add_time(&details, "recorder_ns", event->overhead);
    if (event->off_cpu)
        add_time(&details, "off_cpu_ns", event->off_cpu);
    mark.details = details.count ? &details : NULL;
    fill_lane(timeline, &state->floors[TT_LANE_STEPS], &mark, time);
    if (event->counts)
        draw_counts(timeline, event, mark.time);
}

static void draw_off_cpu(struct timeline *timeline, struct thread_state *state,
                         const struct tt_event *event) {
    bool is_preempted = event->flags & TT_EVENT_PREEMPTED;
    struct tt_mark mark =
        mark_on(timeline, event->thread, TT_LANE_OFF_CPU, TT_CATEGORY_OFF_CPU, nanoseconds(event->time));
    mark.name = is_preempted ? "preempted" : "blocked";
    mark.name_id = is_preempted ? NAME_PREEMPTED : NAME_BLOCKED;
    fill_lane(timeline, &state->floors[TT_LANE_OFF_CPU], &mark, nanoseconds(event->time + event->duration));
}

static inline void follow_request(struct timeline *timeline, const struct tt_event *event,
                                  struct tt_flow *flow) {
    if (timeline->flows && tt_flows_follow(timeline->flows, event, flow))
        timeline->canvas->output->status = -ENOMEM;
}

static inline struct tt_mark mark_event(struct timeline *timeline, const struct tt_event *event,
                                        enum tt_category category, int64_t time) {
    struct tt_mark mark = mark_on(timeline, event->thread, TT_LANE_THREAD, category, time);
    name_after(timeline, &mark, event->site, event);
    mark.event = event;
    follow_request(timeline, event, &mark.flow);
    return mark;
}

static inline void draw_point(struct timeline *timeline, const struct tt_event *event, int64_t time) {
    struct tt_mark mark = mark_event(timeline, event, TT_CATEGORY_POINT, time);
    timeline->canvas->instant(timeline->canvas, &mark);
}

/* Where a span's edge can be drawn. If that is not its true time, the details say so. */
static int64_t place_edge(struct thread_state *state, const struct tt_event *event, int64_t time,
                          struct tt_details *details) {
    int64_t *floor = &state->floors[TT_LANE_THREAD];
    details->count = 0;
    if (time < *floor)
        add_time(details, event->kind == TT_EVENT_BEGIN ? "true_begin_ns" : "true_end_ns", event->time);
    return *floor = later(time, *floor);
}

static void draw_begin(struct timeline *timeline, struct thread_state *state, const struct tt_event *event,
                       int64_t time) {
    if (event->flags & TT_EVENT_TOO_DEEP || event->depth >= TT_TIMELINE_MAX_DEPTH) {
        draw_point(timeline, event, time);
        return;
    }
    struct tt_details details;
    struct tt_mark mark =
        mark_event(timeline, event, TT_CATEGORY_SPAN, place_edge(state, event, time, &details));
    mark.details = details.count ? &details : NULL;
    timeline->canvas->begin(timeline->canvas, &mark);
}

/* What it enclosed has been written already, and cannot be put inside it, so it gets a lane of its own. */
static void draw_orphan(struct timeline *timeline, struct thread_state *state, const struct tt_event *event,
                        int64_t time) {
    struct tt_details details = {0};
    add_text(&details, "orphan", "its begin is not in the trace");
    struct tt_mark mark = mark_on(timeline, event->thread, TT_LANE_CUT, TT_CATEGORY_CUT, 0);
    mark.name = "span whose name is lost";
    mark.name_id = NAME_LOST;
    if (event->site->begin) {
        name_after(timeline, &mark, event->site->begin, event);
        mark.event = event;
    }
    mark.details = &details;
    fill_lane(timeline, &state->floors[TT_LANE_CUT], &mark, time);
}

static void draw_end(struct timeline *timeline, struct thread_state *state, const struct tt_event *event,
                     int64_t time) {
    if (event->flags & TT_EVENT_ORPHAN) {
        draw_orphan(timeline, state, event, time);
    } else if (event->depth >= TT_TIMELINE_MAX_DEPTH) {
        draw_point(timeline, event, time);
    } else {
        struct tt_details details;
        follow_request(timeline, event, &(struct tt_flow){0});
        time = place_edge(state, event, time, &details);
        timeline->canvas->end(timeline->canvas,
                              tt_tracks_lane(&timeline->tracks, event->thread, TT_LANE_THREAD), time,
                              details.count ? &details : NULL);
    }
}

static void draw_value(struct timeline *timeline, const struct tt_event *event, int64_t time) {
    struct tt_argument values[TT_MAX_ARGUMENTS], *value = values;
    /* What no plot can show is still an event. */
    if (!tt_event_arguments(event, values) || value->kind > TT_ARGUMENT_DOUBLE ||
        (value->kind == TT_ARGUMENT_DOUBLE && !isfinite(value->as_double))) {
        draw_point(timeline, event, time);
        return;
    }
    if (value->kind == TT_ARGUMENT_UNSIGNED && value->as_unsigned > INT64_MAX)
        *value = (struct tt_argument){.kind = TT_ARGUMENT_DOUBLE, .as_double = (double)value->as_unsigned};
    else if (value->kind == TT_ARGUMENT_UNSIGNED)
        value->kind = TT_ARGUMENT_SIGNED;
    timeline->canvas->sample(timeline->canvas, tt_tracks_value(&timeline->tracks, event), time, value);
}

static void draw_event(struct timeline *timeline, const struct tt_event *event) {
    struct thread_state *state = &timeline->threads[event->thread->index];
    int64_t time = nanoseconds(event->time);
    if (event->flags & TT_EVENT_HAS_CUT)
        close_unfinished(timeline, event->thread, event->cut,
                         event->gap ? tt_gap_text(event->gap) : "its end was filtered out");
    if (event->gap)
        draw_gap(timeline, state, event, time);
    if (event->kind == TT_EVENT_OFF_CPU) {
        draw_off_cpu(timeline, state, event);
        return;
    }
    if (event->flags & TT_EVENT_HAS_STEP)
        draw_step(timeline, state, event, time);
    else
        state->floors[TT_LANE_CUT] = later(time, state->floors[TT_LANE_CUT]);
    state->previous = time;

    if (event->kind == TT_EVENT_POINT || tt_event_marks_request(event) || event->flags & TT_EVENT_LATE)
        draw_point(timeline, event, time);
    else if (event->kind == TT_EVENT_BEGIN)
        draw_begin(timeline, state, event, time);
    else if (event->kind == TT_EVENT_END)
        draw_end(timeline, state, event, time);
    else
        draw_value(timeline, event, time);
}

static void draw_notes(struct timeline *timeline, const struct tt_trace *trace) {
    if (!trace->notes.count)
        return;
    struct tt_mark mark = {.track = tt_tracks_add_notes(&timeline->tracks), .category = TT_CATEGORY_NOTE};
    for (size_t i = 0; i < trace->notes.count; i++) {
        mark.name = trace->notes.items[i].text;
        timeline->canvas->instant(timeline->canvas, &mark);
    }
}

static int draw_all(struct timeline *timeline, struct tt_cursor *cursor) {
    const struct tt_trace *trace = cursor->trace;
    const struct tt_output *output = timeline->canvas->output;
    for (const struct tt_event *event; !output->status && (event = tt_cursor_next(cursor));)
        draw_event(timeline, event);
    for (size_t i = 0; i < trace->threads.count; i++)
        close_unfinished(timeline, trace->threads.items[i],
                         tt_cursor_cut_spans(cursor, trace->threads.items[i]), "the trace ends");
    draw_notes(timeline, trace);
    return tt_cursor_status(cursor);
}

int tt_timeline_draw(struct tt_cursor *cursor, struct tt_canvas *canvas, struct tt_flows *flows) {
    const struct tt_trace *trace = cursor->trace;
    struct timeline timeline = {.canvas = canvas, .flows = flows};
    timeline.threads = calloc(trace->threads.count + 1, sizeof *timeline.threads);
    int status = timeline.threads ? tt_tracks_open(&timeline.tracks, trace, canvas) : tt_error_no_memory();
    status = status ? status : tt_cursor_start(cursor, TT_CURSOR_LAYERS);
    status = status ? status : tt_names_open(&timeline.names, cursor->trace, NULL);
    status = status ? status : draw_all(&timeline, cursor);
    tt_names_close(&timeline.names);
    tt_tracks_close(&timeline.tracks);
    free(timeline.threads);
    return status;
}
