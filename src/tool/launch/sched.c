#include "launch/sched.h"

#include "base/error.h"
#include "clock/clock.h"

enum {
    LARGEST_BUFFER = 512 << 10, /* what perf_event_mlock_kb allows for each CPU by default */
    MOST_WAITING = 32768,
    SWITCH_WORDS = 7,
};

static bool add_switch(struct tt_block *block, const struct tt_outside_layer *change) {
    uint32_t *words = tt_block_add_record(block, TT_RECORD_SWITCH, SWITCH_WORDS);
    if (!words)
        return false;
    words[0] = change->pid;
    words[1] = change->tid;
    words[2] = change->detail;
    tt_put_wide(tt_put_wide(words + 3, change->from_ns), change->to_ns);
    return true;
}

static const struct tt_layer_kind switches = {TT_LAYER_SWITCHES, "context switches", 500000, add_switch};

/* Samples need the larger share of the memory that the kernel will lock. */
int tt_sched_open_buffers(tt_perf_buffers *buffers, bool is_beside_samples) {
    const struct perf_event_attr wanted = {.config = PERF_COUNT_SW_DUMMY, .context_switch = 1};
    return tt_perf_buffers_open(buffers, &wanted, 0, is_beside_samples ? LARGEST_BUFFER / 2 : LARGEST_BUFFER);
}

void tt_sched_start(struct tt_sched *sched, struct tt_result *result, bool streams, bool is_beside_samples) {
    tt_block_start(&sched->store.block, TT_BLOCK_SWITCHES, 0);
    if (tt_layer_store_start(&sched->store, &switches, result, streams) ||
        tt_sched_open_buffers(&sched->pairing.buffers, is_beside_samples)) {
        tt_result_note(result, TT_NOTE_INFO, "context switches are not recorded: %s",
                       TimeTrace_errorMessage());
        return;
    }
    sched->result = result;
    sched->wants_every_process = is_beside_samples;
}

bool tt_sched_read(struct tt_sched *sched) {
    if (sched->result)
        tt_pairing_read(&sched->pairing, tt_clock_machine_ns);
    return sched->pairing.switches.count >= MOST_WAITING;
}

void tt_sched_store(struct tt_sched *sched, const struct tt_collector *collector) {
    for (size_t i = 0; i < sched->pairing.switches.count; i++) {
        const struct tt_switch *found = &sched->pairing.switches.items[i];
        if (sched->wants_every_process || tt_collector_has_seen(collector, found->pid))
            tt_layer_store_add(&sched->store,
                               (struct tt_outside_layer){found->left_ns, found->back_ns, found->pid,
                                                         found->tid, found->is_preempted});
    }
    sched->pairing.switches.count = 0;
}

void tt_sched_finish(struct tt_sched *sched) {
    if (!sched->result)
        return;
    tt_layer_store_finish(&sched->store);
    if (sched->pairing.has_lost) {
        tt_result_note(sched->result, TT_NOTE_LOSS,
                       "some context switches came faster than they could be read and were lost, so time is "
                       "not split into on and off the CPU; leave timetrace a CPU of its own with --cpu");
        return;
    }
    /* Only now is it known that a thread with no switch was on the CPU. */
    struct tt_block block;
    tt_block_start(&block, TT_BLOCK_CATALOG, 0);
    tt_block_add_record(&block, TT_RECORD_HAS_SWITCHES, 0);
    tt_result_put(sched->result, &block);
}

void tt_sched_free(struct tt_sched *sched) {
    tt_perf_buffers_close(&sched->pairing.buffers);
    tt_pairing_free(&sched->pairing);
    tt_layer_store_free(&sched->store);
}
