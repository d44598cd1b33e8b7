/* A thread, as the hooks see it, and the frame around each use of the recorder.
 *
 * The hooks hold a private copy of the library, and so a pool of their own: they need nothing of the
 * program's copy, which may be of any release or absent. The reader joins the two (ttrace/companions.h). */
#ifndef TT_WAITS_WAITER_H
#define TT_WAITS_WAITER_H

#include "runtime/call.h"
#include "waits/registry.h"

struct tt_waiter {
    struct tt_call call;
    struct tt_pool *pool;
    struct tt_registry *registry;
    struct tt_waiting_record *post; /* or NULL */
};

/* Returns false if nothing is to be recorded: before the hooks are ready, or inside either library. Otherwise
 * tt_waiter_leave() must follow, with no blocking call between. Leaving restores errno. */
bool tt_waiter_enter(struct tt_waiter *waiter);
void tt_waiter_leave(const struct tt_waiter *waiter);

/* Whether the caller is a signal handler that has interrupted that frame, or comes after a jump out of it.
 * Its waits cannot be recorded, and the second call says so in the trace if these ticks were one. */
bool tt_waiter_is_interrupted(void);
void tt_waiter_note_missed(enum tt_wait_kind kind, uint64_t ticks);

/* Writes a record to the thread's ring, or counts it as dropped. */
void tt_waiter_write(const struct tt_waiter *waiter, enum tt_record_kind kind, const void *words,
                     uint32_t count);
void tt_waiter_drop(const struct tt_waiter *waiter);

/* For a thread that is about to let go of a lock, or to signal, while someone may be waiting. `since` is
 * as for tt_handoff_note(). */
void tt_waiter_hand_off(const void *object, uint64_t since);

/* The kernel's id of a thread, with no system call; 0 if it has ended. */
uint32_t tt_waiter_tid_of(pthread_t thread);

/* Whether the program has requests or slow intervals of its own. Their waits are then kept, and not those of
 * the slowest turns. */
bool tt_waiter_follows_program(void);

#endif
