/* Forks. A child keeps its parent's settings and site numbers. It lets go of the parent's pool and recorders
 * before it can write to them, and makes its own at its first event. */
#ifndef TT_RUNTIME_FORK_H
#define TT_RUNTIME_FORK_H

#include <sys/types.h>

#include "runtime/process.h"
#include "runtime/thread.h"

/* Registers the fork handlers. Once, at load. */
void tt_fork_watch(void);

/* The parent's pid while this thread is inside fork(), and else 0. Fork handlers that were registered before
 * ours run before it in the child, so an event must call tt_fork_notice() first. */
extern __thread pid_t tt_fork_parent;
void tt_fork_notice(void);

/* _Fork() and a bare clone run no handlers, so such a child leaves its parent's pool when it first needs one.
 * Call this after tt_process_enter(), and before using the pool or the thread's recorder. */
void tt_fork_catch_up(void);

static inline void tt_fork_check(void) {
    const struct tt_recorder *recorder = tt_thread_recorder;
    const struct tt_pool *pool = recorder ? recorder->thread.pool : tt_process_pool();
    if (pool && !tt_pool_is_ours(pool))
        tt_fork_catch_up();
}

#endif
