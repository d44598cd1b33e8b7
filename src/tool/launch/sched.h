/* Records the context switches of every process that this one goes on to start. */
#ifndef TT_LAUNCH_SCHED_H
#define TT_LAUNCH_SCHED_H

#include "launch/layer_store.h"
#include "launch/pairing.h"

/* A zeroed one records nothing, and every call but the first accepts it. */
struct tt_sched {
    struct tt_pairing pairing;
    struct tt_result *result;
    struct tt_layer_store store;
    bool wants_every_process; /* since samples show even those that record nothing */
};

/* Returns 0, or -errno with the cause and the remedy as the message. */
int tt_sched_open_buffers(tt_perf_buffers *buffers, bool is_beside_samples);

/* If the kernel refuses, the result gets a note that says why. */
void tt_sched_start(struct tt_sched *sched, struct tt_result *result, bool streams, bool is_beside_samples);

/* Empties the kernel's buffers. Returns whether so much is waiting that it should be stored now. */
bool tt_sched_read(struct tt_sched *sched);

/* Stores what was read, if its process records. The collector must have looked for new files since the read:
 * a process that had no file by then had no event either, and its switches so far are of no use. */
void tt_sched_store(struct tt_sched *sched, const struct tt_collector *collector);

/* Writes what is stored, and notes what was lost. */
void tt_sched_finish(struct tt_sched *sched);

void tt_sched_free(struct tt_sched *sched);

#endif
