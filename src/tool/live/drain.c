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

static int cover_pool(struct tt_drain *drain) {
    const struct tt_file_header *header = (const struct tt_file_header *)drain->pool;
    uint32_t count = __atomic_load_n(&header->blocks_in_use, __ATOMIC_ACQUIRE);
    count = count < drain->capacity ? count : drain->capacity;
    const struct tt_drain_slot *last = count ? tt_array_at(&drain->slots, count - 1) : NULL;
    return last || !count ? 0 : -ENOMEM;
}

static void take_description(struct tt_drain *drain, uint32_t index) {
    struct tt_block copy;
    if (!tt_block_copy(&copy, &drain->pool[index]) || copy.kind == TT_BLOCK_EVENTS)
        return;
    /* Even, so that it cannot be mistaken for a version plus one. */
    uint32_t checksum = tt_block_checksum(&copy) << 2 | 2;
    if (drain->slots.items[index].taken == checksum)
        return;
    drain->slots.items[index].taken = checksum;
    drain->sink->put(drain->sink, &copy);
}

static void take_descriptions(struct tt_drain *drain) {
    drain->looks += drain->slots.count;
    for (uint32_t index = 1; index < drain->slots.count; index++)
        if (LOAD(drain->pool[index].kind) != TT_BLOCK_EVENTS)
            take_description(drain, index);
}

static bool is_taken(const struct tt_drain *drain, uint32_t index) {
    return drain->slots.items[index].taken == LOAD(drain->pool[index].version) + 1;
}

static bool is_sealed(const struct tt_block *block) {
    return LOAD(block->flags) & TT_BLOCK_SEALED;
}

static void take_events(struct tt_drain *drain, uint32_t index, bool even_if_open) {
    struct tt_block copy;
    if (is_taken(drain, index) || !tt_block_copy(&copy, &drain->pool[index]) || copy.kind != TT_BLOCK_EVENTS)
        return;
    if (is_sealed(&copy))
        drain->slots.items[index].taken = copy.version + 1;
    if (is_sealed(&copy) || even_if_open)
        drain->sink->put(drain->sink, &copy);
}

static int sweep(struct tt_drain *drain, bool takes_open_blocks) {
    drain->heads.count = 0;
    drain->looks += drain->slots.count;
    for (uint32_t index = 1; index < drain->slots.count; index++) {
        const struct tt_block *block = &drain->pool[index];
        if (is_taken(drain, index) || !LOAD(block->sequence))
            continue;
        if (LOAD(block->kind) != TT_BLOCK_EVENTS) {
            take_description(drain, index);
        } else if (takes_open_blocks || is_sealed(block)) {
            take_events(drain, index, takes_open_blocks);
        } else {
            struct tt_drain_head *head = tt_array_push(&drain->heads);
            if (!head)
                return -ENOMEM;
            *head =
                (struct tt_drain_head){LOAD(block->sequence), index, LOAD(block->thread), LOAD(block->ring)};
        }
    }
    return 0;
}

static bool holds(struct tt_drain *drain, uint32_t index, const struct tt_drain_head *head) {
    const struct tt_block *block = &drain->pool[index];
    drain->looks++;
    return LOAD(block->sequence) == head->sequence && LOAD(block->thread) == head->thread &&
           LOAD(block->ring) == head->ring;
}

/* A ring goes round in the same order each time, and while it grows its next block is a little further on. */
static bool move_on(struct tt_drain *drain, struct tt_drain_head *head, size_t *searches_left) {
    struct tt_drain_slot *slot = &drain->slots.items[head->index];
    uint32_t index = slot->next;
    head->sequence++;
    if (!index || !holds(drain, index, head)) {
        index = head->index;
        do {
            if (!*searches_left)
                return false;
            --*searches_left;
            index = index + 1 < drain->slots.count ? index + 1 : 1;
        } while (!holds(drain, index, head));
    }
    head->index = slot->next = index;
    return true;
}

enum trail { CAUGHT_UP, MORE_WAITING, LOST };

static enum trail follow(struct tt_drain *drain, struct tt_drain_head *head, size_t *searches_left) {
    for (int turn = 0; turn < LONGEST_TURN; turn++) {
        if (!holds(drain, head->index, head))
            return LOST;
        if (!is_sealed(&drain->pool[head->index]))
            return CAUGHT_UP;
        take_events(drain, head->index, false);
        if (!move_on(drain, head, searches_left))
            return LOST;
    }
    return MORE_WAITING;
}

int tt_drain_poll(struct tt_drain *drain, uint64_t now_ns) {
    bool is_first = !drain->slots.count, is_behind = false, has_lost_ring = false;
    if (cover_pool(drain))
        return -ENOMEM;
    /* So that a file that is cut short can still be read. */
    if (is_first)
        take_descriptions(drain);
    size_t searches_left = 2 * drain->slots.count;
    for (size_t i = 0; i < drain->heads.count; i++) {
        enum trail trail = follow(drain, &drain->heads.items[i], &searches_left);
        is_behind |= trail == MORE_WAITING;
        has_lost_ring |= trail == LOST;
    }
    /* Twice, since a sweep misses the head of a ring that is between two blocks. */
    uint32_t threads = LOAD(tt_pool_info(drain->pool)->threads);
    if (has_lost_ring || threads != drain->threads)
        drain->sweeps_owed = 2;
    drain->threads = threads;
    if (!drain->sweeps_owed && now_ns < drain->next_sweep_ns)
        return is_behind;
    size_t heads_before = drain->heads.count;
    if (cover_pool(drain) || sweep(drain, false))
        return -ENOMEM;
    drain->sweeps_owed -= drain->sweeps_owed > 0;
    if (drain->heads.count < heads_before)
        drain->sweeps_owed = 1;
    drain->next_sweep_ns = now_ns + SWEEP_NS + SWEEP_NS_PER_BLOCK * drain->slots.count;
    return is_behind;
}

/* If the process is still running, an open block may be sealed and its successor copied meanwhile. The second
 * sweep brings the rest of it, and readers take the longer copy. */
int tt_drain_finish(struct tt_drain *drain) {
    bool is_first = !drain->slots.count;
    if (cover_pool(drain))
        return -ENOMEM;
    if (is_first)
        take_descriptions(drain);
    if (sweep(drain, true) || sweep(drain, false) || cover_pool(drain))
        return -ENOMEM;
    take_descriptions(drain);
    return 0;
}

void tt_drain_free(struct tt_drain *drain) {
    free(drain->slots.items);
    free(drain->heads.items);
}
