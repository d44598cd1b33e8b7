/* The frame of every library call that writes to the calling thread's rings. Between its start and its end
 * the pool stays mapped, even in the child of a signal handler that forks, and the end restores errno. */
#ifndef TT_RUNTIME_CALL_H
#define TT_RUNTIME_CALL_H

#include <errno.h>

#include "base/signals.h"
#include "runtime/fork.h"
#include "runtime/gate.h"
#include "runtime/lifetime.h"
#include "runtime/process.h"
#include "runtime/thread.h"

enum tt_call_condition { TT_CALL_IF_ON, TT_CALL_ALWAYS };

struct tt_call {
    struct tt_recorder *recorder; /* NULL if there is no memory for one */
    uint64_t control;
    uint64_t work_start; /* if not 0, when work of the recorder's own began */
    int saved_errno;
};

/* Returns whether the condition holds; tt_call_end() must follow either way.
 *
 * The control word is read before the recorder. If a signal handler forks after that, the word is stale, and
 * so cannot open the gate to a block of the parent's. */
static inline bool tt_call_start(struct tt_call *call, enum tt_call_condition condition) {
    if (tt_fork_parent)
        tt_fork_notice();
    tt_process_enter();
    tt_fork_check();
    call->saved_errno = errno;
    call->work_start = 0;
    call->control = TimeTraceDetail_control();
    tt_signal_fence();
    call->recorder = tt_thread_recorder;
    if (!call->recorder) {
        tt_lifetime_start();
        call->control = TimeTraceDetail_control();
        tt_signal_fence();
        if (condition == TT_CALL_ALWAYS || call->control & TIMETRACE_ON_)
            call->recorder = tt_thread_attach();
    }
    return condition == TT_CALL_ALWAYS || call->control & TIMETRACE_ON_;
}

static inline void tt_call_end(const struct tt_call *call) {
    errno = call->saved_errno;
    tt_process_leave();
}

/* A visit to the rings that is no event. Signals are blocked throughout, and all of it counts as overhead. */
struct tt_visit {
    uint32_t free_rings;  /* a tt_ring_bit() for each ring that the thread was not interrupted in */
    struct tt_ring *ring; /* the first of those */
    uint64_t earlier_overhead;
    sigset_t signals;
};

/* The call must have a recorder, and its work_start must be set. Reads call->control again. */
void tt_visit_start(struct tt_visit *visit, struct tt_call *call);
void tt_visit_end(const struct tt_visit *visit, const struct tt_call *call);

#endif
