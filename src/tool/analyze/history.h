/* What one thread did lately: its waits, its time off the CPU, its samples and its open spans. A step is
 * explained when it ends, from the histories of its own thread and of those that it waited for. */
#ifndef TT_ANALYZE_HISTORY_H
#define TT_ANALYZE_HISTORY_H

#include "base/array.h"
#include "read/event.h"

struct tt_stretch {
    tt_time start, end;
    const struct tt_stack *stack; /* of a wait or a sample */
    union {
        struct tt_wait wait;
        tt_time weight; /* of a sample, which ends just after it starts */
        uint32_t path;  /* the innermost open span, as a frame */
    };
    bool is_preempted;
    bool is_in_request; /* its thread was */
    uint8_t counted;    /* of a sample: the reader's own */
};

/* In order, and none overlapping. */
typedef TT_ARRAY(struct tt_stretch) tt_stretches;

/* Zeroed, it is empty. */
struct tt_history {
    tt_stretches waits, switches, samples, paths;
};

/* Both may forget what ended before `horizon`, and return 0 or -ENOMEM. */
int tt_history_add_layer(struct tt_history *history, const struct tt_event *layer, tt_time horizon);
int tt_history_set_path(struct tt_history *history, tt_time time, uint32_t path, tt_time horizon);

/* The first that ends after `time`, or NULL. */
struct tt_stretch *tt_stretches_after(const tt_stretches *stretches, tt_time time);

void tt_history_free(struct tt_history *history);

#endif
