#include "sample/worker.h"

#include <stdlib.h>

#include "base/error.h"
#include "clock/clock.h"

enum { MOST_WAITING_BYTES = 32 << 20, HAND_OVER_NS = 500000000 };

static int put_catalog(struct tt_block_sink *sink, struct tt_block *block) {
    struct tt_worker *worker = (struct tt_worker *)sink;
    pthread_mutex_lock(&worker->lock);
    struct tt_block *copy = tt_array_push(&worker->output.catalogs);
    if (copy)
        *copy = *block;
    pthread_mutex_unlock(&worker->lock);
    return copy ? 0 : -ENOMEM;
}

static void hand_over(struct tt_worker *worker, bool with_names) {
    tt_taken_samples *from = &worker->stacker.samples, *to = &worker->output.samples;
    if (with_names)
        tt_stack_writer_flush(&worker->stacker.catalog);
    pthread_mutex_lock(&worker->lock);
    if (from->count && tt_array_reserve(to, to->count + from->count)) {
        memcpy(to->items + to->count, from->items, from->count * sizeof *from->items);
        to->count += from->count;
    } else {
        worker->stacker.dropped += from->count;
    }
    pthread_mutex_unlock(&worker->lock);
    from->count = 0;
}

/* Returns false once there will be no more. */
static bool wait_for_records(struct tt_worker *worker, tt_perf_records *records) {
    records->count = 0;
    pthread_mutex_lock(&worker->lock);
    while (!worker->input.count && !worker->is_told_to_stop)
        pthread_cond_wait(&worker->has_work, &worker->lock);
    tt_perf_records spent = *records;
    *records = worker->input;
    worker->input = spent;
    pthread_mutex_unlock(&worker->lock);
    return records->count;
}

/* Each handing over may cost the file two blocks that are partly empty, so it is not done often. */
static void *work(void *context) {
    struct tt_worker *worker = context;
    tt_perf_records records = {0};
    for (uint64_t due_ns = 0; wait_for_records(worker, &records);) {
        tt_stacker_take(&worker->stacker, &records);
        if (worker->stacker.samples.count && tt_clock_raw_ns() >= due_ns) {
            hand_over(worker, worker->hands_over_names);
            due_ns = tt_clock_raw_ns() + HAND_OVER_NS;
        }
    }
    hand_over(worker, true);
    free(records.items);
    return NULL;
}

int tt_worker_start(struct tt_worker *worker, uint64_t observer, bool streams) {
    worker->sink.put = put_catalog;
    tt_stacker_start_catalog(&worker->stacker, &worker->sink, observer);
    worker->hands_over_names = streams;
    worker->is_told_to_stop = false;
    worker->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    worker->has_work = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    int error = pthread_create(&worker->thread, NULL, work, worker);
    worker->is_running = !error;
    return error ? tt_error(error, "no thread can be started to unwind them (%s); raise `ulimit -u`",
                            tt_error_text(error))
                 : 0;
}

void tt_worker_feed(struct tt_worker *worker, struct tt_intake *intake) {
    pthread_mutex_lock(&worker->lock);
    tt_intake_read(intake, &worker->input, MOST_WAITING_BYTES, tt_clock_machine_ns);
    bool has_work = worker->input.count;
    pthread_mutex_unlock(&worker->lock);
    if (has_work)
        pthread_cond_signal(&worker->has_work);
}

void tt_worker_stop(struct tt_worker *worker) {
    if (!worker->is_running)
        return;
    pthread_mutex_lock(&worker->lock);
    worker->is_told_to_stop = true;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->has_work);
    pthread_join(worker->thread, NULL);
    worker->is_running = false;
}

void tt_worker_collect(struct tt_worker *worker, struct tt_worker_output *output) {
    output->catalogs.count = output->samples.count = 0;
    pthread_mutex_lock(&worker->lock);
    struct tt_worker_output spent = *output;
    *output = worker->output;
    worker->output = spent;
    pthread_mutex_unlock(&worker->lock);
}

void tt_worker_free(struct tt_worker *worker) {
    tt_worker_stop(worker);
    tt_stacker_free(&worker->stacker);
    free(worker->input.items);
    free(worker->output.catalogs.items);
    free(worker->output.samples.items);
}
