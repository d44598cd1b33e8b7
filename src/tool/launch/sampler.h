/* Samples every process that this one goes on to start, and puts the samples in the result. There this
 * process is an observer, whose catalog has the stacks and whose clock serves processes that record nothing.
 */
#ifndef TT_LAUNCH_SAMPLER_H
#define TT_LAUNCH_SAMPLER_H

#include "launch/layer_store.h"
#include "sample/worker.h"

/* A zeroed one takes no samples, and every call but the first accepts it. */
struct tt_sampler {
    struct tt_result *result;
    struct tt_intake intake;
    struct tt_worker worker;
    struct tt_worker_output output;
    struct tt_layer_store store;
    uint64_t id, next_anchor_ns;
    uint32_t period_ns;
};

/* If that is refused, the result gets a note that says why. Signals must be blocked, since it starts a
 * thread. */
void tt_sampler_start(struct tt_sampler *sampler, struct tt_result *result, uint32_t hertz, bool streams);

/* Empties the kernel's buffers, and stores the samples that have been unwound. */
void tt_sampler_read(struct tt_sampler *sampler);

/* Waits for the rest, writes what is stored, and notes what was lost. */
void tt_sampler_finish(struct tt_sampler *sampler);

void tt_sampler_free(struct tt_sampler *sampler);

#endif
