#include "top/horizon.h"

#include <stdlib.h>

#include "base/error.h"
#include "ttrace/entry.h"

struct tt_waiting_block {
    bool has_waited; /* for a poll already */
    struct tt_block block;
};

/* A ring's progress is its last block's sequence, above the words of it that were released. */
enum { SEQUENCE_SHIFT = 12 };

static uint64_t progress_after(const struct tt_block *block) {
    return block->sequence << SEQUENCE_SHIFT | block->used << 1 | !!(block->flags & TT_BLOCK_SEALED);
}

/* Each pool's rings lie in a range of their own, at a place that its id scatters. */
static uint64_t ring_of(const struct tt_block *block) {
    return block->process * UINT64_C(0x9e3779b97f4a7c15) + ((uint64_t)block->ring << 32 | block->thread);
}

static int put(struct tt_block_sink *sink, struct tt_block *block) {
    struct tt_horizon *horizon = (struct tt_horizon *)sink;
    if (block->kind != TT_BLOCK_EVENTS)
        return horizon->next->put(horizon->next, block);
    if (progress_after(block) <= tt_map_get(&horizon->progress, ring_of(block)))
        return 0;
    struct tt_waiting_block *held = malloc(sizeof *held);
    if (!held || !tt_array_reserve(&horizon->held, horizon->held.count + 1)) {
        free(held);
        return tt_error_no_memory();
    }
    held->has_waited = false;
    memcpy(&held->block, block, tt_block_size(block->used));
    horizon->held.items[horizon->held.count++] = held;
    return 0;
}

void tt_horizon_open(struct tt_horizon *horizon, struct tt_block_sink *next) {
    *horizon = (struct tt_horizon){.sink = {put}, .next = next};
}

void tt_horizon_close(struct tt_horizon *horizon) {
    for (size_t i = 0; i < horizon->held.count; i++)
        free(horizon->held.items[i]);
    free(horizon->held.items);
    tt_map_free(&horizon->progress);
    *horizon = (struct tt_horizon){0};
}

static int compare_held(const void *left, const void *right) {
    const struct tt_block *a = &(*(struct tt_waiting_block *const *)left)->block,
                          *b = &(*(struct tt_waiting_block *const *)right)->block;
    if (ring_of(a) != ring_of(b))
        return ring_of(a) < ring_of(b) ? -1 : 1;
    return (progress_after(a) > progress_after(b)) - (progress_after(a) < progress_after(b));
}

/* The words before the first event that the clock stamped after `ticks`. */
static uint32_t words_until(const struct tt_block *block, uint64_t ticks) {
    uint64_t high = block->opened >> 32 << 32;
    for (struct tt_record record = {0}; tt_block_next_record(block, &record);) {
        bool is_from_clock = record.count && !(record.tag & (TT_TAG_RECORD | TT_TAG_STAMPED));
        if (is_from_clock && tt_is_earlier(ticks, high | record.words[0]))
            return record.at;
        if (tt_record_is(&record, TT_RECORD_BASE, 1))
            high = (uint64_t)record.words[0] << 32;
    }
    return block->used;
}

static void count_missed(struct tt_horizon *horizon, const struct tt_block *block, uint64_t progress) {
    uint64_t last_sequence = progress >> SEQUENCE_SHIFT;
    if (!horizon->has_history || block->sequence <= last_sequence || block->flags & TT_BLOCK_FIRST)
        return;
    double words = (double)(block->sequence - last_sequence - 1) * TT_BLOCK_WORDS;
    bool was_last_whole = !progress || progress & 1;
    if (!was_last_whole)
        words += TT_BLOCK_WORDS - (int)(progress % (1 << SEQUENCE_SHIFT) >> 1);
    uint32_t events = 0;
    for (struct tt_record record = {0}; words > 0 && tt_block_next_record(block, &record);)
        events += !(record.tag & TT_TAG_RECORD);
    horizon->missed_events += events ? words * events / block->used : 0;
}

/* Hands on the first `words` of the block, if they are news. */
static int release(struct tt_horizon *horizon, struct tt_block *block, uint32_t words) {
    uint32_t used = block->used, flags = block->flags;
    uint64_t progress = tt_map_get(&horizon->progress, ring_of(block));
    count_missed(horizon, block, progress);
    block->used = words;
    block->flags &= words < used ? ~(uint32_t)TT_BLOCK_SEALED : UINT32_MAX;
    int status = 0;
    if (progress_after(block) > progress) {
        status = tt_map_set(&horizon->progress, ring_of(block), progress_after(block));
        status = status ? status : horizon->next->put(horizon->next, block);
    }
    block->used = used;
    block->flags = flags;
    return status;
}

int tt_horizon_release(struct tt_horizon *horizon, const uint64_t *ticks) {
    struct tt_waiting_block **all = horizon->held.items;
    size_t count = horizon->held.count;
    if (count)
        qsort(all, count, sizeof(struct tt_waiting_block *), compare_held);
    horizon->held.count = 0;
    int status = 0;
    uint64_t cut_ring = UINT64_MAX; /* its later blocks must wait too, or they would follow a gap */
    for (size_t i = 0; i < count; i++) {
        struct tt_block *block = &all[i]->block;
        /* Whatever its stamps say, a block that has waited was written before this poll. */
        bool is_all_due = !ticks || all[i]->has_waited, is_whole = false;
        if (!status && (is_all_due || ring_of(block) != cut_ring)) {
            uint32_t words = is_all_due ? block->used : words_until(block, *ticks);
            status = release(horizon, block, words);
            is_whole = words == block->used;
        }
        cut_ring = is_whole ? cut_ring : ring_of(block);
        all[i]->has_waited = true;
        if (!is_whole && block->flags & TT_BLOCK_SEALED)
            all[horizon->held.count++] = all[i];
        else
            free(all[i]);
    }
    horizon->has_history = true;
    return status;
}
