#include "runtime/fork.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/module.h"
#include "record/sites.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/signals.h"
#include "runtime/thread.h"

__thread pid_t tt_fork_parent;

/* All of a sigset_t that any kernel uses. */
static __thread uint64_t mask_at_fork[2] __attribute__((tls_model("initial-exec")));

/* Signals stay blocked until the child has let go of the pool, or a handler could write into the parent's
 * live file. The lock is not taken, since fork goes on to wait for malloc's, whose holder may be in a handler
 * that wants ours. */
static void before_fork(void) {
    sigset_t mask;
    sigemptyset(&mask);
    tt_signals_block(&mask);
    memcpy(mask_at_fork, &mask, sizeof mask_at_fork);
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

static void leave_parent(void) {
    int saved_errno = errno;
    tt_fork_parent = 0;
    struct tt_pool *pool = tt_process.pool;
    bool is_inside = tt_process_depth || TimeTraceDetail_thread_v1.gate == TIMETRACE_BUSY_;
    tt_process_forget_lock();
    tt_process.pool = NULL;
    tt_process.pool_failure = 0;
    tt_process.unstored = 0;
    tt_process.is_forked = true;
    tt_module_set_recording(false);
    tt_control_touch();
    tt_threads_forget(is_inside);
    if (pool) {
        tt_process.inherited = tt_catalog_copy_sites(pool, tt_site_limit());
        (is_inside ? tt_pool_disconnect : tt_pool_destroy)(pool);
    }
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
