/* Cuts a request into steps as it goes from event to event, on one thread or across several. The steps of a
 * request add up to its latency, and leave out the recorder's own time. */
#ifndef TT_ANALYZE_WALK_H
#define TT_ANALYZE_WALK_H

#include <string.h>

#include "analyze/periods.h"

enum tt_step_kind {
    TT_STEP_EVENT, /* up to an event, which names it */
    TT_STEP_LEAVE, /* up to where its thread set the request aside */
    TT_STEP_QUEUE, /* from there until a thread took it up, or ended it */
    TT_STEP_KINDS,
};

/* A request at one of its events. */
struct tt_request_step {
    size_t number; /* requests are numbered from 0 as they start, alike in each pass */
    const struct tt_event *event;
    enum tt_step_kind kind;
    const struct tt_site *before; /* of its last event with a name; NULL at its first, which ends no step */
    const struct tt_site *from;   /* where its code starts: `before`, or a later entry into the request */
    const struct tt_thread *thread_before; /* of its previous event */
    tt_time time_before;
    tt_time start, since, step, off_cpu, preempted;
    const struct tt_counts *counts; /* NULL unless is_threads_step */
    uint32_t depth;
    uint32_t hops;        /* since `before`: the queues that took it to another process or kind of thread */
    bool is_threads_step; /* no other event of its thread, and no change of thread, lies in it */
    bool is_last;         /* an unfinished request has no last event */
    bool is_kept;         /* this or an earlier event of it was kept for being slow */

    /* With several threads in the request at once: */
    bool is_concurrent; /* another one's events in it were passed over, or it ends on one that was in already
                         */
    bool follows_other; /* another one left in its second half, so it may have been waiting for that */
};

static inline tt_time tt_request_step_ready(const struct tt_request_step *step) {
    bool is_known = step->kind == TT_STEP_QUEUE && step->event->flags & TT_EVENT_FROM_QUEUE;
    return is_known && step->event->request->ready > step->time_before ? step->event->request->ready
                                                                       : step->time_before;
}

/* As at its first event, which the caller sets. Field by field, for speed: see tt_spans_push(). */
static inline void tt_request_step_start(struct tt_request_step *step, size_t number, tt_time start) {
    step->number = number;
    step->kind = TT_STEP_EVENT;
    step->before = step->from = NULL;
    step->thread_before = NULL;
    step->start = start;
    step->time_before = step->since = step->step = step->off_cpu = step->preempted = 0;
    step->counts = NULL;
    step->depth = step->hops = 0;
    step->is_threads_step = step->is_last = step->is_kept = step->is_concurrent = step->follows_other = false;
}

struct tt_step_costs {
    tt_time overhead, off_cpu, preempted;
};

struct tt_walked_thread {
    struct tt_step_costs totals;
    /* A step from another thread starts between two of this one's events, so totals will not do. */
    struct tt_periods overhead, off_cpu, preempted;
    uint64_t events;
};

/* One open request. */
struct tt_walk {
    struct tt_request_step at;         /* its latest step */
    const struct tt_site *site, *from; /* the next step's `before` and `from` */
    const struct tt_thread *thread, *first_thread;
    tt_time time;
    struct tt_step_costs totals; /* of that thread, then */
    uint64_t events;
    uint32_t first_depth;
};

/* Takes each event, layers too, before any request does. Without `keeps_periods`, a step from another thread
 * has no costs. Returns 0 or -ENOMEM. */
int tt_walked_thread_see_costs(struct tt_walked_thread *thread, const struct tt_event *event,
                               bool keeps_periods);

static inline int tt_walked_thread_see(struct tt_walked_thread *thread, const struct tt_event *event,
                                       bool keeps_periods) {
    thread->events += !tt_event_is_layer(event);
    bool has_costs = event->overhead || event->off_cpu || tt_event_is_layer(event);
    return has_costs ? tt_walked_thread_see_costs(thread, event, keeps_periods) : 0;
}

void tt_walked_thread_free(struct tt_walked_thread *thread);

static inline uint32_t tt_walk_depth_of(const struct tt_walk *walk, const struct tt_event *event) {
    uint32_t outer = event->thread == walk->first_thread ? walk->first_depth : 0;
    return event->depth > outer ? event->depth - outer : 0;
}

/* In all of these, `thread` is the event's. */
static inline void tt_walk_arrive(struct tt_walk *walk, const struct tt_walked_thread *thread,
                                  const struct tt_event *event) {
    walk->thread = event->thread;
    walk->time = event->time;
    walk->totals = thread->totals;
    walk->events = thread->events;
    walk->at.event = event;
    walk->at.is_kept |= (event->flags & TT_EVENT_KEPT) != 0;
    walk->at.depth = tt_walk_depth_of(walk, event);
}

static inline void tt_walk_start(struct tt_walk *walk, const struct tt_walked_thread *thread,
                                 const struct tt_event *event, size_t number) {
    tt_request_step_start(&walk->at, number, event->time);
    walk->site = walk->from = event->site;
    walk->first_thread = event->thread;
    walk->first_depth = event->kind == TT_EVENT_REQUEST_BEGIN ? 0 : event->depth;
    tt_walk_arrive(walk, thread, event);
    walk->at.depth = 0;
}

/* As the workers of one pool are. */
static inline bool tt_threads_are_alike(const struct tt_thread *a, const struct tt_thread *b) {
    return a == b || (a->process == b->process && strcmp(a->name, b->name) == 0);
}

void tt_walk_advance(struct tt_walk *walk, const struct tt_walked_thread *thread,
                     const struct tt_event *event, enum tt_step_kind kind, bool is_last);

/* A short cut for a TT_STEP_EVENT after another, that is its thread's own step and has no costs. */
static inline bool tt_walk_is_plain(const struct tt_walk *walk, const struct tt_walked_thread *thread,
                                    const struct tt_event *event) {
    return event->thread == walk->thread && thread->events == walk->events + 1 && !event->overhead &&
           !event->off_cpu && walk->at.kind == TT_STEP_EVENT;
}

static inline void tt_walk_advance_plainly(struct tt_walk *walk, const struct tt_walked_thread *thread,
                                           const struct tt_event *event, bool is_last) {
    struct tt_request_step *at = &walk->at;
    at->event = event;
    at->before = walk->site;
    at->from = walk->from;
    at->thread_before = walk->thread;
    at->time_before = walk->time;
    at->step = event->time - walk->time;
    at->since = tt_time_add(at->since, at->step);
    at->off_cpu = at->preempted = 0;
    at->counts = event->counts;
    at->depth = event->kind == TT_EVENT_REQUEST_END ? 0 : tt_walk_depth_of(walk, event);
    at->hops = 0;
    at->is_threads_step = true;
    at->is_last = is_last;
    at->is_kept |= (event->flags & TT_EVENT_KEPT) != 0;
    walk->site = walk->from = event->site;
    walk->time = event->time;
    walk->events = thread->events;
}

#endif
