/* The process's one recorder: its settings and its pool. */
#ifndef TT_RUNTIME_PROCESS_H
#define TT_RUNTIME_PROCESS_H

#include <limits.h>
#include <signal.h>

#include "pmu/plan.h"
#include "record/catalog.h"

struct tt_process_state {
    struct tt_pool *pool; /* NULL until the first event; read it with tt_process_pool() */
    int pool_failure;     /* -errno, if there can be none */
    uint64_t unstored;    /* events that came when there was none */
    bool is_forked;
    bool prints_at_exit;
    struct tt_site_records inherited;

    uint32_t from_environment; /* a bit for each tt_setting */
    uint32_t keep;
    uint64_t memory;
    struct tt_pmu_plan *counters;
    char output[PATH_MAX], live[PATH_MAX];
};

/* Changed under the lock. */
extern struct tt_process_state tt_process;

/* Reads the environment, once. It runs at load, and sooner for a constructor that records. */
void tt_process_start(void);

/* The lock is held with signals blocked, and never while recording. Returns false, without it, if this thread
 * has it already: the C library has called back into a program that records in malloc, say. */
bool tt_process_lock(sigset_t *signals);
void tt_process_unlock(const sigset_t *signals);

static inline struct tt_pool *tt_process_pool(void) {
    return __atomic_load_n(&tt_process.pool, __ATOMIC_SEQ_CST);
}

/* Creates the pool if need be. Returns NULL if it cannot. */
struct tt_pool *tt_process_need_pool(void);

/* The parent's pid while this thread is inside fork(), and else 0. Fork handlers that were registered before
 * ours run before it in the child, so an event must call tt_process_notice_fork() first. */
extern __thread pid_t tt_process_forking __attribute__((tls_model("initial-exec")));
void tt_process_notice_fork(void);

/* Between these the pool's memory stays mapped, even in the child of a signal handler that forks. */
extern __thread uint32_t tt_process_depth __attribute__((tls_model("initial-exec")));

static inline void tt_process_enter(void) {
    tt_process_depth++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void tt_process_leave(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tt_process_depth--;
}

#endif
