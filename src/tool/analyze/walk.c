#include "analyze/walk.h"

#include <stdlib.h>

#include "base/error.h"

static int add_layer(struct tt_walked_thread *thread, const struct tt_event *layer) {
    tt_time end = tt_time_add(layer->time, layer->duration);
    if (layer->flags & TT_EVENT_PREEMPTED && tt_periods_add(&thread->preempted, layer->time, end))
        return -ENOMEM;
    return tt_periods_add(&thread->off_cpu, layer->time, end);
}

static int add_last_part(struct tt_periods *periods, const struct tt_event *event, tt_time length) {
    return length ? tt_periods_add(periods, tt_time_subtract(event->time, length), event->time) : 0;
}

int tt_walked_thread_see_costs(struct tt_walked_thread *thread, const struct tt_event *event,
                               bool keeps_periods) {
    if (tt_event_is_layer(event))
        return keeps_periods && event->kind == TT_EVENT_OFF_CPU ? add_layer(thread, event) : 0;
    tt_time preempted = event->off_cpu ? event->preempted : 0;
    thread->totals.overhead = tt_time_add(thread->totals.overhead, event->overhead);
    thread->totals.off_cpu = tt_time_add(thread->totals.off_cpu, event->off_cpu);
    thread->totals.preempted = tt_time_add(thread->totals.preempted, preempted);
    if (!keeps_periods)
        return 0;
    /* A filter may hide the switches and leave only their sum. A thread is likeliest to have just woken. */
    bool are_hidden =
        event->off_cpu && !tt_periods_between(&thread->off_cpu, event->time - event->step, event->time);
    if (are_hidden && (add_last_part(&thread->off_cpu, event, event->off_cpu) ||
                       add_last_part(&thread->preempted, event, preempted)))
        return -ENOMEM;
    /* The recorder does its work just before it reads the clock. */
    return add_last_part(&thread->overhead, event, event->overhead);
}

void tt_walked_thread_free(struct tt_walked_thread *thread) {
    free(thread->overhead.all.items);
    free(thread->off_cpu.all.items);
    free(thread->preempted.all.items);
}

static struct tt_step_costs costs_since(const struct tt_walk *walk, const struct tt_walked_thread *thread,
                                        const struct tt_event *event) {
    if (event->thread == walk->thread)
        return (struct tt_step_costs){tt_time_subtract(thread->totals.overhead, walk->totals.overhead),
                                      tt_time_subtract(thread->totals.off_cpu, walk->totals.off_cpu),
                                      tt_time_subtract(thread->totals.preempted, walk->totals.preempted)};
    /* It is the thread that takes the request over that it waits for. */
    return (struct tt_step_costs){tt_periods_between(&thread->overhead, walk->time, event->time),
                                  tt_periods_between(&thread->off_cpu, walk->time, event->time),
                                  tt_periods_between(&thread->preempted, walk->time, event->time)};
}

void tt_walk_advance(struct tt_walk *walk, const struct tt_walked_thread *thread,
                     const struct tt_event *event, enum tt_step_kind kind, bool is_last) {
    struct tt_request_step *at = &walk->at;
    struct tt_step_costs costs = costs_since(walk, thread, event);
    at->hops = at->kind == TT_STEP_EVENT ? 0 : at->hops;
    at->hops += kind == TT_STEP_QUEUE && !tt_threads_are_alike(walk->thread, event->thread);
    at->kind = kind;
    at->before = walk->site;
    at->from = walk->from;
    at->thread_before = walk->thread;
    at->time_before = walk->time;
    at->step = tt_time_subtract(event->time - walk->time, costs.overhead);
    at->since = tt_time_add(at->since, at->step);
    /* The recorder itself may have been off the CPU. */
    at->off_cpu = tt_time_part(costs.off_cpu, at->step);
    at->preempted = tt_time_part(costs.preempted, at->off_cpu);
    at->is_threads_step = event->thread == walk->thread && thread->events == walk->events + 1;
    at->counts = at->is_threads_step && !costs.overhead ? event->counts : NULL;
    at->is_last = is_last;
    walk->site = kind == TT_STEP_EVENT ? event->site : walk->site;
    walk->from = event->site;
    tt_walk_arrive(walk, thread, event);
    if (event->kind == TT_EVENT_REQUEST_END || kind == TT_STEP_LEAVE)
        at->depth = 0;
}
