#include "launch/sampler.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "clock/clock.h"
#include "runtime/machine_info.h"

enum { SAMPLE_WORDS = 6, FIRST_ANCHOR_GAP_NS = 1000000 };

static bool add_sample(struct tt_block *block, const struct tt_outside_layer *sample) {
    uint32_t *words = tt_block_add_record(block, TT_RECORD_OBSERVED_SAMPLE, SAMPLE_WORDS);
    if (!words)
        return false;
    words[0] = sample->pid;
    words[1] = sample->tid;
    words[2] = sample->detail;
    words[3] = (uint32_t)(sample->to_ns - sample->from_ns);
    tt_put_wide(words + 4, sample->to_ns);
    return true;
}

static const struct tt_layer_kind samples = {TT_LAYER_SAMPLES, "samples", 250000, add_sample};

static void start_block(const struct tt_sampler *sampler, struct tt_block *block, enum tt_block_kind kind) {
    tt_block_start(block, kind, sampler->id);
    block->flags = TT_BLOCK_OBSERVER;
}

/* Ever further apart, so that a file which is cut short has a good rate too. */
static void write_anchors(struct tt_sampler *sampler) {
    const struct tt_anchor anchors[] = {tt_clock_first_anchor(), tt_clock_anchor_at_age(FIRST_ANCHOR_GAP_NS)};
    struct tt_block block;
    start_block(sampler, &block, TT_BLOCK_CATALOG);
    for (size_t i = sampler->next_anchor_ns ? 1 : 0; i < TT_COUNT(anchors); i++)
        memcpy(tt_block_add_record(&block, TT_RECORD_ANCHOR, tt_words_for(sizeof *anchors)), &anchors[i],
               sizeof *anchors);
    tt_result_put(sampler->result, &block);
    sampler->next_anchor_ns = anchors[1].raw_ns + 100 * (anchors[1].raw_ns - anchors[0].raw_ns);
}

static int start_observer(struct tt_sampler *sampler, bool streams) {
    sampler->id = UINT64_C(1) << 63 | (tt_clock_wall_ns() ^ (uint64_t)getpid() << 40);
    sampler->next_anchor_ns = 0;
    start_block(sampler, &sampler->store.block, TT_BLOCK_SAMPLES);
    return tt_worker_start(&sampler->worker, sampler->id, streams);
}

static void describe_observer(struct tt_sampler *sampler) {
    struct tt_process_info info = {.pid = getpid(),
                                   .flags = tt_clock_fallback_reason() ? TT_PROCESS_FALLBACK_CLOCK : 0};
    struct tt_block block;
    tt_machine_info_fill(&info);
    start_block(sampler, &block, TT_BLOCK_PROCESS);
    memcpy(block.words, &info, sizeof info);
    block.used = tt_words_for(sizeof info);
    tt_result_put(sampler->result, &block);
    write_anchors(sampler);
}

void tt_sampler_start(struct tt_sampler *sampler, struct tt_result *result, uint32_t hertz, bool streams) {
    sampler->period_ns = 1000000000 / hertz;
    if (tt_intake_open(&sampler->intake, sampler->period_ns) ||
        tt_layer_store_start(&sampler->store, &samples, result, streams) ||
        start_observer(sampler, streams)) {
        tt_result_note(result, TT_NOTE_INFO, "samples are not taken: %s", TimeTrace_errorMessage());
        tt_intake_close(&sampler->intake);
        return;
    }
    sampler->result = result;
    describe_observer(sampler);
}

/* A sample stands for the period before it. */
static void store_output(struct tt_sampler *sampler) {
    struct tt_worker_output *output = &sampler->output;
    tt_worker_collect(&sampler->worker, output);
    for (size_t i = 0; i < output->catalogs.count; i++)
        tt_result_put(sampler->result, &output->catalogs.items[i]);
    for (size_t i = 0; i < output->samples.count; i++) {
        const struct tt_taken_sample *sample = &output->samples.items[i];
        tt_layer_store_add(&sampler->store,
                           (struct tt_outside_layer){sample->time_ns - sampler->period_ns, sample->time_ns,
                                                     sample->pid, sample->tid, sample->stack});
    }
    tt_layer_store_flush(&sampler->store);
}

static void end_observer(struct tt_sampler *sampler) {
    tt_worker_stop(&sampler->worker);
    store_output(sampler);
    write_anchors(sampler);
}

/* A file of bounded size can drop an observer's stacks only all at once, with the last of its samples. */
static void renew_observer(struct tt_sampler *sampler) {
    end_observer(sampler);
    tt_result_end_process(sampler->result, sampler->id);
    if (start_observer(sampler, true)) {
        tt_result_note(sampler->result, TT_NOTE_LOSS, "no more samples are taken: %s",
                       TimeTrace_errorMessage());
        tt_intake_close(&sampler->intake);
        tt_layer_store_write_lapses(&sampler->store,
                                    &(struct tt_lapse){(int64_t)tt_clock_machine_ns(), INT64_MAX / 2}, 1);
    }
    describe_observer(sampler);
}

void tt_sampler_read(struct tt_sampler *sampler) {
    if (!sampler->result)
        return;
    tt_worker_feed(&sampler->worker, &sampler->intake);
    store_output(sampler);
    if (tt_result_is_crowded_by(sampler->result, sampler->id))
        renew_observer(sampler);
    else if (tt_clock_machine_ns() >= sampler->next_anchor_ns)
        write_anchors(sampler);
}

static void note_losses(struct tt_sampler *sampler) {
    const struct tt_intake *intake = &sampler->intake;
    const struct tt_stacker *stacker = &sampler->worker.stacker;
    const struct tt_code_files *files = &stacker->spaces.files;
    unsigned long long dropped = intake->dropped + stacker->dropped;
    tt_layer_store_write_lapses(&sampler->store, intake->lapses.items, intake->lapses.count);
    if (dropped)
        tt_result_note(
            sampler->result, TT_NOTE_LOSS,
            "%llu sample%s dropped, having come faster than timetrace could take them; lower --sample, or "
            "leave timetrace a CPU of its own with --cpu",
            dropped, dropped == 1 ? " was" : "s were");
    else if (intake->lapses.count && !intake->throttlings)
        tt_result_note(sampler->result, TT_NOTE_LOSS,
                       "the kernel's buffer was full, so samples may be missing");
    if (intake->throttlings)
        tt_result_note(sampler->result, TT_NOTE_LOSS,
                       "the kernel paused sampling %llu time%s; lower --sample, or raise "
                       "kernel.perf_event_max_sample_rate",
                       (unsigned long long)intake->throttlings, intake->throttlings == 1 ? "" : "s");
    if (files->unreadable_count)
        tt_result_note(sampler->result, TT_NOTE_LOSS, "samples in %zu file%s have no names or callers: %s",
                       files->unreadable_count, files->unreadable_count == 1 ? "" : "s",
                       files->first_problem);
    if (stacker->cut_stacks > sampler->store.count / 100)
        tt_result_note(
            sampler->result, TT_NOTE_INFO,
            "%llu of %llu samples lack their outermost callers, which lie more than %d KiB up the stack",
            (unsigned long long)stacker->cut_stacks, (unsigned long long)sampler->store.count,
            TT_STACK_COPY >> 10);
}

void tt_sampler_finish(struct tt_sampler *sampler) {
    if (!sampler->result)
        return;
    tt_worker_feed(&sampler->worker, &sampler->intake);
    tt_intake_close(&sampler->intake);
    end_observer(sampler);
    tt_layer_store_finish(&sampler->store);
    note_losses(sampler);
}

void tt_sampler_free(struct tt_sampler *sampler) {
    tt_worker_free(&sampler->worker);
    tt_intake_free(&sampler->intake);
    tt_layer_store_free(&sampler->store);
    free(sampler->output.catalogs.items);
    free(sampler->output.samples.items);
}
