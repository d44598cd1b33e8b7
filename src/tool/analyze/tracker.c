#include "analyze/tracker.h"

#include <stdlib.h>

#include "analyze/match.h"
#include "analyze/periods.h"
#include "analyze/samples.h"
#include "base/error.h"
#include "base/map.h"

/* An open request. */
struct request {
    struct tt_request_step at; /* its latest event */
    const struct tt_site *site;
    struct thread *thread;
    tt_time time, overhead, off_cpu; /* that event's time, and its thread's totals then */
    uint32_t first_depth;
    const struct thread *first_thread;
    uint64_t first_thread_gaps;
};

struct thread {
    tt_time overhead, off_cpu; /* totals */
    uint64_t gaps;

    /* Without by_id: its one request. */
    bool is_in_request;
    struct request request;

    /* With by_id: a step from another thread starts between two of this one's events. */
    struct tt_periods overhead_periods, off_cpu_periods;
    tt_time last_time;
    bool has_events, takes_part;
};

struct tracker {
    const struct tt_slow_options *options;
    int (*visit)(void *context, const struct tt_request_step *step);
    void *context;
    struct tt_tracked *tracked;
    struct tt_match from, to;
    struct thread *threads;
    size_t started;

    struct tt_map places; /* id -> its place in `requests` + 1 */
    TT_ARRAY(struct request) requests;
    TT_ARRAY(size_t) free_places;
    struct tt_map span_names;
};

static int visit(struct tracker *tracker, struct request *request, const struct tt_event *event) {
    struct thread *thread = &tracker->threads[event->thread->index];
    thread->takes_part = true;
    request->site = event->site;
    request->thread = thread;
    request->time = event->time;
    request->overhead = thread->overhead;
    request->off_cpu = thread->off_cpu;
    request->at.event = event;
    request->at.is_kept |= (event->flags & TT_EVENT_KEPT) != 0;
    uint32_t outer = thread == request->first_thread ? request->first_depth : 0;
    request->at.depth = event->depth > outer ? event->depth - outer : 0;
    return tracker->visit(tracker->context, &request->at);
}

static int start(struct tracker *tracker, struct request *request, const struct tt_event *event) {
    const struct thread *thread = &tracker->threads[event->thread->index];
    *request = (struct request){.at = {.number = tracker->started++, .start = event->time},
                                .first_depth = event->depth,
                                .first_thread = thread,
                                .first_thread_gaps = thread->gaps};
    return visit(tracker, request, event);
}

static int advance(struct tracker *tracker, struct request *request, const struct tt_event *event,
                   bool is_last) {
    const struct thread *thread = &tracker->threads[event->thread->index];
    tt_time overhead;
    if (thread == request->thread) {
        overhead = tt_time_subtract(thread->overhead, request->overhead);
        request->at.off_cpu = tt_time_subtract(thread->off_cpu, request->off_cpu);
    } else {
        /* It is the thread that takes the request over that it waits for. */
        overhead = tt_periods_between(&thread->overhead_periods, request->time, event->time);
        request->at.off_cpu = tt_periods_between(&thread->off_cpu_periods, request->time, event->time);
    }
    tt_time step = tt_time_subtract(event->time - request->time, overhead);
    /* The recorder itself may have been off the CPU. */
    if (request->at.off_cpu > step)
        request->at.off_cpu = step > 0 ? step : 0;
    request->at.step = step;
    request->at.since = tt_time_add(request->at.since, step);
    request->at.before = request->site;
    request->at.is_last = is_last;
    return visit(tracker, request, event);
}

static int note_span_name(struct tracker *tracker, const struct tt_site *site) {
    if (tt_map_get(&tracker->span_names, site->name_index))
        return 0;
    const char **name = tt_array_push(&tracker->tracked->span_names);
    if (!name)
        return -ENOMEM;
    *name = site->name;
    return tt_map_set(&tracker->span_names, site->name_index, 1);
}

/* A span inside another of its name is part of the outer one's request. */
static int follow_span(struct tracker *tracker, struct thread *thread, const struct tt_event *event) {
    struct request *request = &thread->request;
    if (thread->is_in_request) {
        bool ends = event->kind == TT_EVENT_END && !(event->flags & TT_EVENT_ORPHAN) &&
                    event->depth == request->first_depth;
        thread->is_in_request = event->depth > request->first_depth;
        if (ends || thread->is_in_request)
            return advance(tracker, request, event, ends);
    }
    if (event->kind != TT_EVENT_BEGIN)
        return 0;
    int starts = tt_match_test(&tracker->from, event);
    if (starts <= 0)
        return starts;
    tracker->tracked->starts++;
    thread->is_in_request = true;
    return note_span_name(tracker, event->site) ? -ENOMEM : start(tracker, request, event);
}

/* One event may end a request and start the next, as the top of a loop does. */
static int follow_thread(struct tracker *tracker, struct thread *thread, const struct tt_event *event,
                         bool starts, bool ends) {
    int status = 0;
    if (thread->is_in_request && (ends || !starts))
        status = advance(tracker, &thread->request, event, ends);
    thread->is_in_request = starts || (thread->is_in_request && !ends);
    return starts && !status ? start(tracker, &thread->request, event) : status;
}

static int follow_id(struct tracker *tracker, const struct tt_event *event, bool starts, bool ends) {
    uint64_t id;
    if (!tt_request_id_of(event, &id)) {
        tracker->tracked->starts_with_no_id += starts;
        return 0;
    }
    size_t place = tt_map_get(&tracker->places, id);
    if (place) {
        struct request *request = &tracker->requests.items[place - 1];
        /* Its end may have been lost in a gap, and its id used again. */
        bool is_cut = request->first_thread->gaps != request->first_thread_gaps;
        int status = !is_cut && (ends || !starts) ? advance(tracker, request, event, ends) : 0;
        if (status || starts)
            return status ? status : start(tracker, request, event);
        if (!ends && !is_cut)
            return 0;
        tt_map_remove(&tracker->places, id);
        size_t *free_place = tt_array_push(&tracker->free_places);
        if (free_place)
            *free_place = place;
        return free_place ? 0 : -ENOMEM;
    }
    if (!starts)
        return 0;
    if (tracker->free_places.count)
        place = tracker->free_places.items[--tracker->free_places.count];
    else if (tt_array_push(&tracker->requests))
        place = tracker->requests.count;
    if (!place || tt_map_set(&tracker->places, id, place))
        return -ENOMEM;
    return start(tracker, &tracker->requests.items[place - 1], event);
}

static int remember_history(struct tracker *tracker, struct thread *thread, const struct tt_event *event) {
    if (event->kind == TT_EVENT_OFF_CPU)
        return tt_periods_add(&thread->off_cpu_periods, event->time,
                              tt_time_add(event->time, event->duration));
    if (event->gap && event->gap != TT_GAP_NEW_TRACE) {
        struct tt_hole *hole = tt_array_push(&tracker->tracked->holes);
        if (!hole)
            return -ENOMEM;
        *hole = (struct tt_hole){thread->has_events ? thread->last_time : INT64_MIN, event->time,
                                 event->thread->index};
    }
    tt_time previous = thread->last_time;
    thread->last_time = event->time;
    thread->has_events = true;
    if (!(event->flags & TT_EVENT_HAS_STEP))
        return 0;
    /* The recorder does its work just before it reads the clock. */
    if (event->overhead && tt_periods_add(&thread->overhead_periods,
                                          tt_time_subtract(event->time, event->overhead), event->time))
        return -ENOMEM;
    /* A filter may hide the switches and leave only their sum. A thread is likeliest to have just woken. */
    if (event->off_cpu && !tt_periods_between(&thread->off_cpu_periods, previous, event->time))
        return tt_periods_add(&thread->off_cpu_periods, tt_time_subtract(event->time, event->off_cpu),
                              event->time);
    return 0;
}

static int follow(struct tracker *tracker, const struct tt_event *event) {
    struct thread *thread = &tracker->threads[event->thread->index];
    if (tracker->options->by_id && remember_history(tracker, thread, event))
        return -ENOMEM;
    if (tt_event_is_layer(event))
        return 0;
    if (event->flags & TT_EVENT_HAS_STEP) {
        thread->overhead = tt_time_add(thread->overhead, event->overhead);
        thread->off_cpu = tt_time_add(thread->off_cpu, event->off_cpu);
    } else if (event->gap) {
        thread->gaps++;
        thread->is_in_request = false;
    }
    if (tracker->options->span)
        return follow_span(tracker, thread, event);

    int starts = tt_match_test(&tracker->from, event), ends = tt_match_test(&tracker->to, event);
    if (starts < 0 || ends < 0)
        return -ENOMEM;
    tracker->tracked->starts += starts;
    tracker->tracked->ends += ends;
    return tracker->options->by_id ? follow_id(tracker, event, starts, ends)
                                   : follow_thread(tracker, thread, event, starts, ends);
}

static int compare_holes(const void *left, const void *right) {
    const struct tt_hole *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void join_holes(struct tracker *tracker) {
    struct tt_hole *holes = tracker->tracked->holes.items;
    size_t count = tracker->tracked->holes.count, joined = 0;
    if (count)
        qsort(holes, count, sizeof *holes, compare_holes);
    for (size_t i = 0; i < count; i++) {
        if (!tracker->threads[holes[i].thread].takes_part || holes[i].end <= holes[i].start)
            continue;
        if (!joined || holes[i].start >= holes[joined - 1].end)
            holes[joined++] = holes[i];
        else if (holes[i].end > holes[joined - 1].end)
            holes[joined - 1].end = holes[i].end;
    }
    tracker->tracked->holes.count = joined;
}

bool tt_tracked_is_partial(const struct tt_tracked *tracked, const struct tt_latency *request) {
    size_t low = 0, high = tracked->holes.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tracked->holes.items[middle].end <= request->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < tracked->holes.count &&
           tracked->holes.items[low].start < tt_time_add(request->start, request->latency);
}

void tt_tracked_free(struct tt_tracked *tracked) {
    free(tracked->holes.items);
    free(tracked->span_names.items);
}

static int follow_all(struct tracker *tracker, struct tt_cursor *cursor) {
    const struct tt_slow_options *options = tracker->options;
    int status = options->span ? tt_match_open_span(&tracker->from, options->span, cursor->trace)
                               : tt_match_open(&tracker->from, options->from);
    if (!status && !options->span)
        status = tt_match_open(&tracker->to, options->to);
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));)
        status = follow(tracker, event);
    join_holes(tracker);
    return status ? status : tt_cursor_status(cursor);
}

int tt_track_requests(struct tt_cursor *cursor, const struct tt_slow_options *options,
                      int (*visit_step)(void *context, const struct tt_request_step *step), void *context,
                      struct tt_tracked *tracked) {
    struct tt_tracked unwanted = {0};
    struct tracker tracker = {.options = options,
                              .visit = visit_step,
                              .context = context,
                              .tracked = tracked ? tracked : &unwanted};
    int status = tt_cursor_start(cursor, options->by_id ? TT_CURSOR_LAYERS : 0);
    if (status)
        return status;
    if (!(tracker.threads = calloc(cursor->trace->threads.count + 1, sizeof *tracker.threads)))
        return tt_error_no_memory();
    status = follow_all(&tracker, cursor);
    for (size_t i = 0; i < cursor->trace->threads.count; i++) {
        free(tracker.threads[i].overhead_periods.all.items);
        free(tracker.threads[i].off_cpu_periods.all.items);
    }
    free(tracker.threads);
    free(tracker.requests.items);
    free(tracker.free_places.items);
    tt_map_free(&tracker.places);
    tt_map_free(&tracker.span_names);
    tt_match_close(&tracker.from);
    tt_match_close(&tracker.to);
    tt_tracked_free(&unwanted);
    return status;
}
