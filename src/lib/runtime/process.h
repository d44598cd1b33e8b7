/* What all threads share: the settings, the pool, and the lock under which both change. This is the bottom of
 * the runtime and calls no other part of it. The pool is set once in a process, and only a forked child lets
 * go of it. */
#ifndef TT_RUNTIME_PROCESS_H
#define TT_RUNTIME_PROCESS_H

#include <limits.h>
#include <signal.h>

#include "base/sanitizer.h"
#include "pmu/plan.h"
#include "record/catalog.h"

struct tt_process_state {
    struct tt_pool *pool; /* NULL until the first event; read it with tt_process_pool() */
    int pool_failure;     /* -errno, if there can be none */
    uint64_t unstored;    /* events that came when there was none */
    pid_t pid;            /* as of the load, or the last fork that was noticed */
    bool is_forked;
    bool prints_at_exit;
    bool has_ring_size, records_all_functions; /* as settings have chosen; atomic */

    uint32_t from_environment; /* a bit for each tt_setting */
    uint32_t keep;
    uint64_t keep_window_ns;
    uint64_t memory;
    struct tt_pmu_plan *counters;
    char output[PATH_MAX], live[PATH_MAX];
};

/* Changed under the lock. */
extern struct tt_process_state tt_process;

/* The lock is held with signals blocked, and never while recording. Returns false, without it, if this thread
 * has it already: the C library has called back into a program that records in malloc, say. */
bool tt_process_lock(sigset_t *signals);
void tt_process_unlock(const sigset_t *signals);

/* In a forked child, where the holder may be a thread that does not exist. */
void tt_process_forget_lock(void);

static inline struct tt_pool *tt_process_pool(void) {
    return __atomic_load_n(&tt_process.pool, __ATOMIC_SEQ_CST);
}

/* What a thread needs to find its gate. Once there is a live file, every fork wipes this page, so that even a
 * child that ran no handlers cannot pass a gate into its parent's blocks. See gate.h. */
struct tt_gate_page {
    _Alignas(4096) intptr_t place;
    bool is_decided;
};

extern struct tt_gate_page tt_process_gate_page __attribute__((visibility("hidden")));

/* Whom the caller's events belong to. A child of vfork() runs on its parent's thread, in its parent's memory,
 * so whatever it sets up is the parent's and must bear the parent's ids. */
struct tt_caller {
    pid_t tid;
    bool is_vfork_child;
};

struct tt_caller tt_process_caller(void);
pid_t tt_process_id(void);

/* Between these the pool's memory stays mapped, even in the child of a signal handler that forks. */
extern __thread uint32_t tt_process_depth;

static inline void tt_process_enter(void) {
    tt_process_depth++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tt_sanitizer_look_away();
}

static inline void tt_process_leave(void) {
    tt_sanitizer_look_back();
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tt_process_depth--;
}

#endif
