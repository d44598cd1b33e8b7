/* Where typical and slow requests spend their time, as one tree of frames: from the root, the open spans,
 * then a sample's or a wait's call stack, and last the wait.
 *
 * Each moment counts once: as preempted, or else as part of a wait, or else as blocked, or else as running.
 * Only running time is estimated, from samples; all else is measured. A frame's time includes its children's,
 * and is never less than their sum, so the root has each class's mean latency. */
#ifndef TT_ANALYZE_PROFILE_H
#define TT_ANALYZE_PROFILE_H

#include "base/array.h"
#include "read/event.h"

enum tt_frame_kind {
    TT_FRAME_ROOT,
    TT_FRAME_SPAN,
    TT_FRAME_FUNCTION,
    TT_FRAME_WAIT,
    TT_FRAME_THREAD, /* in a WAIT: the holder or waker. The frames inside it are what that thread did. */
    /* These have no children. */
    TT_FRAME_PREEMPTED,
    TT_FRAME_BLOCKED,   /* in no wait that was recorded */
    TT_FRAME_QUEUE,     /* the thread that took the request up was idle, or not known to be busy */
    TT_FRAME_UNSAMPLED, /* what samples leave of the running time: the kernel's, or by luck */
    TT_FRAME_UNKNOWN,   /* the samples or waits that would have explained it were dropped */
    TT_FRAME_SAMPLER,   /* running time of requests that are slow only because a sample interrupted them */
};

/* Times are means over all the requests of a class, in the unit of tt_time. */
struct tt_frame_times {
    double typical, slow;
    /* Parts of `slow`: */
    double sampled;    /* estimated from samples */
    double queued;     /* the request was in the queue, and this is what the thread that took it up did */
    double blocked;    /* off the CPU, if switches were recorded */
    double in_step[2]; /* within the two steps with the most excess */
    double typical_samples, slow_samples; /* how many, in all the requests together */
};

struct tt_frame {
    enum tt_frame_kind kind;
    /* Unescaped, and never NULL: a span's or a function's name, a wait's call, a thread's name, or words of
     * ours in brackets, such as "(preempted)". */
    const char *name;
    uint32_t parent;                    /* an index below its own; the root's is 0 */
    uint32_t first_child, next_sibling; /* 0 if none; most slow time first */
    uint32_t depth;                     /* the root's is 0 */
    bool is_around;                     /* a SPAN that the requests themselves lie in */
    struct tt_frame_times times;

    const struct tt_site *site;         /* of a SPAN */
    const struct tt_function *function; /* of a FUNCTION */
    const struct tt_stack *stack;       /* a FUNCTION at any line; a WAIT's caller in the program, or NULL */
    struct tt_wait wait;                /* of a WAIT; `other` is not set */
    const struct tt_thread *thread;     /* of a THREAD: one of those with that name */
};

/* It has no frames if the trace has nothing to build them from. Otherwise the first is the root, and every
 * other has some time in one class or both. */
struct tt_profile {
    TT_ARRAY(struct tt_frame) frames;
    bool has_samples, has_waits; /* they were recorded for the requests' processes */
    double sample_period;        /* 0 if there is no sample */
};

static inline bool tt_frame_is_traced_function(const struct tt_frame *frame) {
    return frame->kind == TT_FRAME_SPAN && frame->site->is_function;
}

#endif
