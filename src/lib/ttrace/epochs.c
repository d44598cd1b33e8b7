#include "ttrace/epochs.h"

#include <errno.h>

enum { NOISE_NS = 10000000, MOST_EPOCHS = 4096 };

static double ns_of(const struct tt_clock_info *clock, uint64_t ticks) {
    return (double)(int64_t)ticks * 1e9 / clock->ticks_per_second;
}

/* In units of 2³² ticks, and rounded up. */
static uint32_t ticks_lost(const struct tt_clock_info *clock, const struct tt_anchor *a,
                           const struct tt_anchor *b) {
    double raw_ns = (double)(b->raw_ns - a->raw_ns), wall_ns = (double)b->wall_ns - (double)a->wall_ns;
    double lost_ns = (wall_ns > raw_ns ? wall_ns : raw_ns) - ns_of(clock, b->ticks - a->ticks);
    return (uint32_t)(tt_time_round(lost_ns / 1e9 * clock->ticks_per_second) >> 32) + 1;
}

static struct tt_epoch epoch_ending(const struct tt_anchor *last, uint32_t raised_by, uint64_t until_raw_ns) {
    return (struct tt_epoch){last->ticks + ((uint64_t)raised_by << 32), last->raw_ns, until_raw_ns,
                             raised_by};
}

/* Only blocks that have readings tell which epoch they are from. */
int tt_epochs_settle(struct tt_described_process *described) {
    struct tt_clock_info *clock = &described->process->clock;
    bool can_raise = described->info.flags & TT_PROCESS_HAS_CLOCKS;
    uint32_t raised_by = 0;
    described->epochs.count = 0;
    for (size_t i = 1; i < described->anchors.count && described->epochs.count < MOST_EPOCHS; i++) {
        const struct tt_anchor *a = &described->anchors.items[i - 1], *b = a + 1;
        double raw_ns = (double)(b->raw_ns - a->raw_ns), counted_ns = ns_of(clock, b->ticks - a->ticks);
        if (__builtin_fabs(counted_ns - raw_ns) <= NOISE_NS + raw_ns / 1000)
            continue;
        struct tt_epoch *epoch = tt_array_push(&described->epochs);
        if (!epoch)
            return -ENOMEM;
        *epoch = epoch_ending(a, raised_by, a->raw_ns + (b->raw_ns - a->raw_ns) / 2);
        if (can_raise && counted_ns < raw_ns / 2)
            raised_by += ticks_lost(clock, a, b);
    }
    described->anchor.ticks += (uint64_t)raised_by << 32;
    clock->anchor_ticks = described->anchor.ticks;
    clock->raised_by = raised_by;
    clock->earlier_epochs = described->epochs.items;
    clock->earlier_epoch_count = described->epochs.count;
    return 0;
}

/* That of the epoch which foretells the anchor's ticks best. */
static uint32_t rise_of(const struct tt_described_process *described, const struct tt_anchor *anchor) {
    const struct tt_clock_info *clock = &described->process->clock;
    const struct tt_epoch latest = {clock->anchor_ticks, clock->anchor_raw_ns, .raised_by = clock->raised_by};
    uint32_t best = 0;
    double least_error = __builtin_inf();
    for (size_t i = 0; clock->raised_by && i <= clock->earlier_epoch_count; i++) {
        const struct tt_epoch *epoch = i < clock->earlier_epoch_count ? &clock->earlier_epochs[i] : &latest;
        uint64_t ticks = anchor->ticks + ((uint64_t)epoch->raised_by << 32);
        double error = __builtin_fabs(ns_of(clock, ticks - epoch->ticks) -
                                      (double)(int64_t)(anchor->raw_ns - epoch->raw_ns));
        if (error < least_error) {
            least_error = error;
            best = epoch->raised_by;
        }
    }
    return best;
}

uint64_t tt_epochs_ticks(const struct tt_described_process *described, const struct tt_anchor *anchor) {
    return anchor->ticks + ((uint64_t)rise_of(described, anchor) << 32);
}

/* How many stamps of 64 bits a record starts with. */
static uint32_t stamps_in(const struct tt_record *record) {
    if (tt_record_is(record, TT_RECORD_KEEP, 4) || tt_record_is(record, TT_RECORD_WAIT, 4))
        return 2;
    return tt_record_is(record, TT_RECORD_TURN, 2);
}

/* A ring's start keeps its stamp, which may be from any epoch, and so can only widen a hole. */
void tt_epochs_raise(const struct tt_described_process *described, struct tt_block *block) {
    uint32_t rise = 0;
    bool is_first = true;
    for (struct tt_record record = {0}; tt_block_next_record(block, &record);) {
        uint32_t *words = block->words + record.at + 1;
        if (tt_record_is(&record, TT_RECORD_CLOCKS, TT_ANCHOR_WORDS)) {
            struct tt_anchor reading;
            memcpy(&reading, words, sizeof reading);
            rise = rise_of(described, &reading);
            block->opened += is_first ? (uint64_t)rise << 32 : 0;
            is_first = false;
        }
        if (tt_record_is(&record, TT_RECORD_BASE, 1))
            words[0] += rise;
        for (uint32_t i = 0, count = stamps_in(&record); i < count; i++)
            words[2 * i + 1] += rise;
    }
}
