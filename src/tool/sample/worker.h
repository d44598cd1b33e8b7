/* A stacker on a thread of its own. Loading a large program's debug information takes seconds, during which
 * the kernel's buffers and the program's rings must still be emptied. */
#ifndef TT_SAMPLE_WORKER_H
#define TT_SAMPLE_WORKER_H

#include <pthread.h>

#include "sample/intake.h"
#include "sample/stacker.h"

struct tt_worker_output {
    TT_ARRAY(struct tt_block) catalogs; /* to be written before the samples */
    tt_taken_samples samples;
};

struct tt_worker {
    struct tt_block_sink sink;
    struct tt_stacker stacker; /* the thread's, until it is stopped */
    bool hands_over_names;     /* with their samples; otherwise only when a block is full */
    bool is_running;
    pthread_t thread;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t has_work;
    tt_perf_records input;
    struct tt_worker_output output;
    bool is_told_to_stop;
};

/* For one that is zeroed or stopped. `observer` is the id that its catalog gets. Returns 0, or -errno with
 * the message set. */
int tt_worker_start(struct tt_worker *worker, uint64_t observer, bool streams);

/* Passes on what the kernel has. */
void tt_worker_feed(struct tt_worker *worker, struct tt_intake *intake);

/* Waits until all of that is in the output. */
void tt_worker_stop(struct tt_worker *worker);

/* Takes the output so far, in exchange for the room of an earlier one or a zeroed one. */
void tt_worker_collect(struct tt_worker *worker, struct tt_worker_output *output);

void tt_worker_free(struct tt_worker *worker);

#endif
