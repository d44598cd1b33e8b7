/* A look at every block costs a cache miss each, so such sweeps are rare. Between them only the head of each
 * ring is watched, and followed from block to block. Following only decides how soon a block is copied: what
 * it misses, the next sweep finds. */
#include "live/drain.h"

#include <errno.h>
#include <stdlib.h>

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

enum {
    LONGEST_TURN = 512, /* blocks of one ring, before the others get theirs */
    SWEEP_NS = 100000000,
    SWEEP_NS_PER_BLOCK = 2000,
};

int tt_drain_open(struct tt_drain *drain, const struct tt_block *pool, uint32_t capacity,
                  struct tt_block_sink *sink) {
    *drain = (struct tt_drain){0};
    tt_copier_open(&drain->copier, pool, capacity, sink, &drain->scratch);
    return drain->copier.taken ? 0 : -ENOMEM;
}

static int cover_pool(struct tt_drain *drain) {
    uint32_t count = tt_copier_blocks_in_use(&drain->copier);
    return tt_array_extend(&drain->successors, count) ? 0 : -ENOMEM;
}

static bool is_sealed(const struct tt_block *block) {
    return LOAD(block->flags) & TT_BLOCK_SEALED;
}

static int sweep(struct tt_drain *drain) {
    drain->heads.count = 0;
    drain->looks += drain->successors.count;
    for (uint32_t index = 1; index < drain->successors.count; index++) {
        const struct tt_block *block = tt_copier_look(&drain->copier, index);
        if (tt_copier_has_taken(&drain->copier, index, block) || !LOAD(block->sequence))
            continue;
        if (LOAD(block->kind) != TT_BLOCK_EVENTS || is_sealed(block)) {
            tt_copier_take_finished(&drain->copier, index);
            continue;
        }
        struct tt_drain_head *head = tt_array_push(&drain->heads);
        if (!head)
            return -ENOMEM;
        *head = (struct tt_drain_head){LOAD(block->sequence), index, LOAD(block->thread), LOAD(block->ring)};
    }
    return 0;
}

static bool holds(struct tt_drain *drain, uint32_t index, const struct tt_drain_head *head) {
    const struct tt_block *block = tt_copier_look(&drain->copier, index);
    drain->looks++;
    return LOAD(block->sequence) == head->sequence && LOAD(block->thread) == head->thread &&
           LOAD(block->ring) == head->ring;
}

/* A ring goes round in the same order each time, and while it grows its next block is a little further on. */
static bool move_on(struct tt_drain *drain, struct tt_drain_head *head, size_t *searches_left) {
    uint32_t *successor = &drain->successors.items[head->index], index = *successor;
    head->sequence++;
    if (!index || !holds(drain, index, head)) {
        index = head->index;
        do {
            if (!*searches_left)
                return false;
            --*searches_left;
            index = index + 1 < drain->successors.count ? index + 1 : 1;
        } while (!holds(drain, index, head));
    }
    head->index = *successor = index;
    return true;
}

enum trail { CAUGHT_UP, MORE_WAITING, LOST };

static enum trail follow(struct tt_drain *drain, struct tt_drain_head *head, size_t *searches_left) {
    for (int turn = 0; turn < LONGEST_TURN; turn++) {
        if (!holds(drain, head->index, head))
            return LOST;
        if (!is_sealed(tt_copier_look(&drain->copier, head->index)))
            return CAUGHT_UP;
        tt_copier_take_finished(&drain->copier, head->index);
        if (!move_on(drain, head, searches_left))
            return LOST;
    }
    return MORE_WAITING;
}

int tt_drain_poll(struct tt_drain *drain, uint64_t now_ns) {
    bool is_first = !drain->successors.count, is_behind = false, has_lost_ring = false;
    if (cover_pool(drain))
        return -ENOMEM;
    /* So that a file that is cut short can still be read. */
    if (is_first)
        tt_copier_take_descriptions(&drain->copier);
    size_t searches_left = 2 * drain->successors.count;
    for (size_t i = 0; i < drain->heads.count; i++) {
        enum trail trail = follow(drain, &drain->heads.items[i], &searches_left);
        is_behind |= trail == MORE_WAITING;
        has_lost_ring |= trail == LOST;
    }
    /* Twice, since a sweep misses the head of a ring that is between two blocks. */
    const struct tt_process_info *info =
        (const void *)tt_copier_look(&drain->copier, TT_POOL_PROCESS_BLOCK)->words;
    uint32_t threads = LOAD(info->threads);
    if (has_lost_ring || threads != drain->threads)
        drain->sweeps_owed = 2;
    drain->threads = threads;
    if (!drain->sweeps_owed && now_ns < drain->next_sweep_ns)
        return is_behind;
    size_t heads_before = drain->heads.count;
    if (cover_pool(drain) || sweep(drain))
        return -ENOMEM;
    drain->sweeps_owed -= drain->sweeps_owed > 0;
    if (drain->heads.count < heads_before)
        drain->sweeps_owed = 1;
    drain->next_sweep_ns = now_ns + SWEEP_NS + SWEEP_NS_PER_BLOCK * drain->successors.count;
    return is_behind;
}

void tt_drain_finish(struct tt_drain *drain) {
    tt_copier_take_all(&drain->copier);
}

void tt_drain_free(struct tt_drain *drain) {
    tt_copier_close(&drain->copier);
    free(drain->successors.items);
    free(drain->heads.items);
}
