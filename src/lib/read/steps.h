/* A thread's steps. A step runs from one event that was handed out to the thread's next, unless a gap lies
 * between. It gathers the overhead and counts of the events that a filter passed over, and the layers that
 * befell the thread meanwhile. */
#ifndef TT_READ_STEPS_H
#define TT_READ_STEPS_H

#include "read/event.h"

/* Zeroed, it is before the thread's first event. Release with free(steps.counts). */
struct tt_steps {
    tt_time previous;
    bool has_previous;

    /* Since the last event that was handed out: */
    uint8_t gap;
    bool has_passed_over;
    tt_time overhead, off_cpu, preempted;
    struct tt_counts *counts;
};

void tt_steps_add_layer(struct tt_steps *steps, const struct tt_event *layer);

/* Both return 0 or -ENOMEM. The second fills in the event's step, or its gap. */
int tt_steps_pass_over(struct tt_steps *steps, const struct tt_event *event);
int tt_steps_finish(struct tt_steps *steps, struct tt_event *event);

/* The same for a thread that has a previous event and nothing gathered since, and an event with no overhead.
 */
static inline void tt_steps_finish_plain(struct tt_steps *steps, struct tt_event *event) {
    event->flags |= TT_EVENT_HAS_STEP;
    event->step = event->time - steps->previous;
    event->off_cpu = 0;
    steps->previous = event->time;
}

#endif
