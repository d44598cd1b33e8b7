#include "runtime/fork.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/module.h"
#include "base/signals.h"
#include "record/selection.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/thread.h"

__thread pid_t tt_fork_parent;

/* All of a sigset_t that any kernel uses. */
static __thread uint64_t mask_at_fork[2];

/* Signals stay blocked until the child has let go of the pool, or a handler could write into the parent's
 * live file. The lock is not taken, since fork goes on to wait for malloc's, whose holder may be in a handler
 * that wants ours. */
static void before_fork(void) {
    sigset_t mask;
    sigemptyset(&mask);
    tt_signals_block(&mask);
    memcpy(mask_at_fork, &mask, sizeof mask_at_fork);
    tt_module_before_fork();
    tt_fork_parent = getpid();
    TimeTraceDetail_thread_v1.block = &tt_full_block;
}

static void after_fork(void) {
    sigset_t mask;
    tt_fork_parent = 0;
    sigemptyset(&mask);
    memcpy(&mask, mask_at_fork, sizeof mask_at_fork);
    tt_signals_restore(&mask);
}

/* `may_return` says that some thread may yet finish a call into the parent's pool. */
static void leave_parents_pool(bool may_return) {
    struct tt_pool *pool = tt_process.pool;
    tt_process_forget_lock();
    tt_process.pool_failure = 0;
    tt_process.unstored = 0;
    tt_process.pid = getpid();
    tt_process.is_forked = true;
    tt_module_after_fork();
    tt_control_touch();
    tt_threads_forget(may_return);
    bool may_read_bell = tt_selection_leave_pool();
    if (pool)
        (may_return || may_read_bell ? tt_pool_disconnect : tt_pool_destroy)(pool);
    /* Last, since another thread of a child may then make a new one. */
    __atomic_store_n(&tt_process.pool, NULL, __ATOMIC_SEQ_CST);
}

static void leave_parent(void) {
    int saved_errno = errno;
    tt_fork_parent = 0;
    leave_parents_pool(tt_process_depth || TimeTraceDetail_thread_v1.gate == TIMETRACE_BUSY_);
    tt_thread_forget_own();
    errno = saved_errno;
}

/* By now the child may have several threads. Any of them may be first, and only the one that forked has a
 * recorder of the parent's. */
void tt_fork_catch_up(void) {
    int saved_errno = errno;
    sigset_t signals;
    tt_signals_block(&signals);
    struct tt_pool *pool = tt_process_pool();
    if (pool && !tt_pool_is_ours(pool)) {
        tt_lock_take(&pool->claim->leaving);
        if (pool == tt_process_pool())
            leave_parents_pool(true);
        tt_lock_release(&pool->claim->leaving);
    }
    if (tt_thread_recorder && !tt_pool_is_ours(tt_thread_recorder->thread.pool))
        tt_thread_forget_own();
    tt_signals_restore(&signals);
    errno = saved_errno;
}

void tt_fork_notice(void) {
    if (getpid() != tt_fork_parent)
        leave_parent();
}

static void after_fork_in_child(void) {
    if (tt_fork_parent)
        leave_parent();
    after_fork();
}

void tt_fork_watch(void) {
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
