#include "read/steps.h"

#include <stdlib.h>

#include "base/error.h"
#include "read/spans.h"

static tt_time add_up_to_limit(tt_time a, tt_time b) {
    return a + b < TT_TIME_LIMIT ? a + b : TT_TIME_LIMIT;
}

void tt_steps_add_layer(struct tt_steps *steps, const struct tt_event *layer) {
    if (layer->kind != TT_EVENT_OFF_CPU)
        return;
    steps->off_cpu = add_up_to_limit(steps->off_cpu, layer->duration);
    if (layer->flags & TT_EVENT_PREEMPTED)
        steps->preempted = add_up_to_limit(steps->preempted, layer->duration);
}

int tt_steps_pass_over(struct tt_steps *steps, const struct tt_event *event) {
    bool is_first = !steps->has_passed_over;
    steps->has_passed_over = true;
    steps->overhead = add_up_to_limit(steps->overhead, event->overhead);
    if (is_first && event->counts && !steps->counts && !(steps->counts = malloc(sizeof *steps->counts)))
        return tt_error_no_memory();
    if (steps->counts && is_first)
        *steps->counts = event->counts ? *event->counts : (struct tt_counts){0};
    else if (steps->counts)
        tt_counts_add(steps->counts, event->counts);
    return 0;
}

int tt_steps_finish(struct tt_steps *steps, struct tt_event *event) {
    int status = 0;
    if (steps->has_passed_over) {
        status = tt_steps_pass_over(steps, event);
        event->overhead = steps->overhead;
        event->counts = steps->counts;
        steps->has_passed_over = false;
        steps->overhead = 0;
    }
    if (steps->has_previous && !steps->gap) {
        event->flags |= TT_EVENT_HAS_STEP;
        event->step = event->time - steps->previous;
        event->overhead = tt_time_part(event->overhead, event->step);
        event->off_cpu = tt_time_part(steps->off_cpu, event->step);
        event->preempted = tt_time_part(steps->preempted, event->off_cpu);
    } else {
        event->gap = steps->gap;
        event->step = event->overhead = event->off_cpu = 0;
        event->counts = NULL;
        steps->gap = TT_GAP_NONE;
        steps->has_previous = true;
    }
    steps->previous = event->time;
    steps->off_cpu = steps->preempted = 0;
    return status;
}
