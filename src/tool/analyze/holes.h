/* The times for which a trace lacks some thread's history. A zeroed list is empty. */
#ifndef TT_ANALYZE_HOLES_H
#define TT_ANALYZE_HOLES_H

#include "base/array.h"
#include "read/event.h"

/* History is missing strictly between these times. */
struct tt_hole {
    tt_time start, end;
    uint32_t thread;
};

struct tt_holes {
    TT_ARRAY(struct tt_hole) all;
    TT_ARRAY(tt_time) last_times; /* by thread, as a distance from the earliest possible time */
};

int tt_holes_add(struct tt_holes *holes, const struct tt_event *event);

/* In place of the next, for an event that has a step, and so is not its thread's first. */
static inline void tt_holes_see_step(struct tt_holes *holes, const struct tt_event *event) {
    holes->last_times.items[event->thread->index] = event->time + TT_TIME_LIMIT;
}

/* Takes each event but the layers. Returns 0 or -ENOMEM. */
static inline int tt_holes_see(struct tt_holes *holes, const struct tt_event *event) {
    if (event->gap || event->thread->index >= holes->last_times.count)
        return tt_holes_add(holes, event);
    tt_holes_see_step(holes, event);
    return 0;
}

/* Keeps those of the threads that matter, in order and with none overlapping, as tt_holes_touch() needs. */
void tt_holes_join(struct tt_holes *holes, const bool *matters_by_thread);
bool tt_holes_touch(const struct tt_holes *holes, tt_time start, tt_time end);

void tt_holes_free(struct tt_holes *holes);

#endif
