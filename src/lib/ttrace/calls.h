/* Repairs the stacks of function calls, so that a cursor can pair their events as it does those of scopes.
 *
 * A longjmp or an exception leaves calls that never return, and a fiber leaves some that return much later.
 * Frames tell them apart. A stack grows down, so an event at a frame shows that the open calls at or just
 * below that frame are over. Each is given an end at its thread's last hook before: it lasted at least so
 * long, and the rest of the time falls to its caller. Calls whose frames are far away are on another stack.
 * They are *suspended*: the cursor cuts them, and their ends may come late. */
#ifndef TT_TTRACE_CALLS_H
#define TT_TTRACE_CALLS_H

#include "base/map.h"
#include "read/source.h"

/* The event of a hook, as far as the repair needs it. */
struct tt_hook_event {
    const struct tt_site *site;
    uint32_t frame;

    /* Of an open call: its ring, and how many of the program's own spans were open as it began. */
    uint32_t ring, own_spans;
};

/* A thread's next event. It has no site unless it is a hook's, and its time is INT64_MIN if it is unknown. */
struct tt_coming_event {
    struct tt_hook_event hook;
    tt_time time;
};

struct tt_thread_calls;

/* One merge's share. Zeroed but for `trace`, it is empty. */
struct tt_calls {
    struct tt_trace *trace;
    TT_ARRAY(struct tt_thread_calls) threads; /* by index */
    uint32_t ring;                            /* of the source's latest event; the merge sets it */
    struct tt_map suspended;                  /* process and key -> 1 */

    /* What is to be handed out before the source's next event: ends on one thread, and then `held`. */
    const struct tt_thread *ending;
    size_t ends_left;
    bool has_held;
    struct tt_event held;
    struct tt_counts zeros; /* of the step to such an end, which takes no time */
    bool has_noted_jumps;
};

/* While any are waiting, call this in place of reading from the source. It returns as the next one does. */
int tt_calls_give(struct tt_calls *calls, struct tt_event *event);

/* Takes every event of the source but its layers. Returns 1 to hand it out, 0 not to, or -ENOMEM. */
int tt_calls_take(struct tt_calls *calls, struct tt_event *event);

/* False for a signal handler's ring, whose next event belongs to some later signal. */
bool tt_calls_may_foresee(const struct tt_calls *calls, const struct tt_thread *thread);

/* After an event that is handed out, tells of its thread's next, as a tt_coming_event has it. The ends that
 * this implies then follow at once, and so in time order with other threads' events and with layers. Returns
 * 0 or -ENOMEM. */
int tt_calls_foresee(struct tt_calls *calls, const struct tt_thread *thread, struct tt_hook_event next,
                     tt_time time);

/* A trace point has no frame, so one that follows a jump would seem to be inside the calls that were left. If
 * the next event is no hook, and the first function says so, tell the second of the thread's next hook. That
 * has no site if none is in sight. */
bool tt_calls_look_further(const struct tt_calls *calls, const struct tt_thread *thread);
int tt_calls_foresee_hook(struct tt_calls *calls, const struct tt_thread *thread, struct tt_hook_event hook);

static inline bool tt_calls_are_waiting(const struct tt_calls *calls) {
    return calls->ends_left || calls->has_held;
}

void tt_calls_free(struct tt_calls *calls);

#endif
