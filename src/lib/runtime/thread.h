/* Recorders: one for each thread, from its first event to its exit. Only that thread and its signal handlers
 * touch a recorder, until one caller clears `owner` and releases it. Its blocks then stay readable in the
 * pool, and it goes to the next new thread. */
#ifndef TT_RUNTIME_THREAD_H
#define TT_RUNTIME_THREAD_H

#include "record/keep.h"
#include "runtime/quick_counts.h"

/* The length that an interval had to exceed at the last offer. It cannot fall while the rest stay the same.
 */
struct tt_threshold {
    uint64_t length;
    uint32_t limit, resets, window;
};

struct tt_recorder {
    struct tt_thread_info thread;
    struct tt_ring rings[TT_RINGS];
    struct tt_keeper keeper;
    struct tt_threshold interval_threshold, request_threshold;
    uint64_t window_checked; /* ticks */
    struct tt_quick_counts quick_counts;
    uint64_t control;             /* as of its last event */
    uint64_t drops, drops_marked; /* all, and those before its last event */
    bool second_ring_busy;

    /* These outlast the thread. */
    uint32_t owner; /* its thread's id, or 0 once someone has begun to release it; atomic */
    struct tt_recorder *older, *next_vacant;
};

extern __thread struct tt_recorder *tt_thread_recorder;

/* Where the inline path points when the thread has no block. */
extern struct TimeTraceDetail_block tt_full_block;

/* Gives the calling thread a recorder, and the process a pool. Returns NULL if there is no memory. Safe in a
 * signal handler. */
struct tt_recorder *tt_thread_attach(void);

/* Moves a cursor, which starts as NULL, to the next running thread that TimeTrace_nameThread() has not named.
 * Copies who that thread is, but nothing that it may be changing. */
bool tt_threads_next_unnamed(const struct tt_recorder **cursor, struct tt_thread_info *thread);

/* Once, at load. */
void tt_threads_start(void);

/* In a forked child: all the parent's recorders, and then the calling thread's hold on its own. `may_return`
 * says that the caller may yet finish a call into that one. */
void tt_threads_forget(bool may_return);
void tt_thread_forget_own(void);

#endif
