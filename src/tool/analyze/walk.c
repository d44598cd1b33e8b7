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
