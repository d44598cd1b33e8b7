#include "runtime/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/module.h"
#include "record/sites.h"
#include "runtime/configure.h"
#include "runtime/control.h"
#include "runtime/dump.h"
#include "runtime/pool_setup.h"
#include "runtime/signals.h"
#include "runtime/thread.h"

struct tt_process_state tt_process;
__thread uint32_t tt_process_depth;
__thread pid_t tt_process_forking;

/* Beside data that the loader touches anyway, which saves every start two page faults. */
static pthread_mutex_t lock __attribute__((section(".data"))) = PTHREAD_MUTEX_INITIALIZER;
static bool started __attribute__((section(".data")));

static __thread struct {
    bool holds_lock;
    uint64_t mask_at_fork[2]; /* all of a sigset_t that any kernel uses */
} self __attribute__((tls_model("initial-exec")));

bool tt_process_lock(sigset_t *signals) {
    if (self.holds_lock)
        return false;
    tt_signals_block(signals);
    self.holds_lock = true;
    pthread_mutex_lock(&lock);
    return true;
}

void tt_process_unlock(const sigset_t *signals) {
    pthread_mutex_unlock(&lock);
    self.holds_lock = false;
    tt_signals_restore(signals);
}

/* Signals stay blocked until the child has let go of the pool, or a handler could write into the parent's
 * live file. The lock is not taken, since fork goes on to wait for malloc's, whose holder may be in a handler
 * that wants ours. */
static void before_fork(void) {
    sigset_t mask;
    sigemptyset(&mask);
    tt_signals_block(&mask);
    memcpy(self.mask_at_fork, &mask, sizeof self.mask_at_fork);
    tt_process_forking = getpid();
    TimeTraceDetail_thread_v1.block = &tt_full_block;
}

static void after_fork(void) {
    sigset_t mask;
    tt_process_forking = 0;
    sigemptyset(&mask);
    memcpy(&mask, self.mask_at_fork, sizeof self.mask_at_fork);
    tt_signals_restore(&mask);
}

static void leave_parent(void) {
    int saved_errno = errno;
    tt_process_forking = 0;
    struct tt_pool *pool = tt_process.pool;
    bool is_inside = tt_process_depth || TimeTraceDetail_thread_v1.gate == TIMETRACE_BUSY_;
    pthread_mutex_init(&lock, NULL);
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

void tt_process_notice_fork(void) {
    if (getpid() != tt_process_forking)
        leave_parent();
}

static void after_fork_in_child(void) {
    if (tt_process_forking)
        leave_parent();
    after_fork();
}

__attribute__((constructor(102))) void tt_process_start(void) {
    sigset_t signals;
    if (__atomic_load_n(&started, __ATOMIC_ACQUIRE) || !tt_process_lock(&signals))
        return;
    if (!started) {
        int saved_errno = errno;
        tt_threads_start();
        pthread_atfork(before_fork, after_fork, after_fork_in_child);
        tt_configure_from_environment();
        errno = saved_errno;
        __atomic_store_n(&started, true, __ATOMIC_RELEASE);
    }
    tt_process_unlock(&signals);
}

/* A destructor rather than atexit(), so that events from exit handlers and other destructors are in. */
__attribute__((destructor(102))) static void finish(void) {
    tt_output_at_exit();
}

static void create_pool(void) {
    struct tt_pool *pool;
    int status = tt_pool_setup(&pool);
    if (status) {
        __atomic_store_n(&tt_process.pool_failure, status, __ATOMIC_RELAXED);
        tt_warn("cannot record: %s; raise `ulimit -v`", tt_error_text(-status));
        return;
    }
    tt_module_set_recording(true);
    __atomic_store_n(&tt_process.pool, pool, __ATOMIC_SEQ_CST);
    /* After the store, so that a reset is seen either here or by TimeTrace_reset(). */
    tt_control_publish(pool);
    __atomic_fetch_add(&pool->info->dropped, __atomic_exchange_n(&tt_process.unstored, 0, __ATOMIC_RELAXED),
                       __ATOMIC_RELAXED);
    struct tt_site_records inherited = tt_process.inherited;
    tt_process.inherited = (struct tt_site_records){0};
    if (inherited.words)
        munmap(inherited.words, inherited.mapped_size);
}

struct tt_pool *tt_process_need_pool(void) {
    sigset_t signals;
    if (!tt_process_pool() && !__atomic_load_n(&tt_process.pool_failure, __ATOMIC_RELAXED) &&
        tt_process_lock(&signals)) {
        /* Opening files would let a pending cancellation end the thread with the lock held. */
        int cancellation;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
        if (!tt_process.pool && !tt_process.pool_failure)
            create_pool();
        pthread_setcancelstate(cancellation, NULL);
        tt_process_unlock(&signals);
    }
    return tt_process_pool();
}
