#include "format/copier.h"

#include "base/pages.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

/* What `taken` holds for a block of events. A published version is even, so both states of each use differ.
 */
static uint32_t mark_of_events(uint32_t version, uint32_t flags) {
    return version + !!(flags & TT_BLOCK_SEALED);
}

static uint32_t mark_of_description(const struct tt_block *copy) {
    const uint32_t never_zero_or_sealed = 2;
    return tt_block_checksum(copy) << 2 | never_zero_or_sealed;
}

void tt_copier_open(struct tt_copier *copier, const struct tt_block *pool, uint32_t capacity,
                    struct tt_block_sink *sink, struct tt_block *scratch) {
    *copier = (struct tt_copier){pool, capacity, sink, scratch,
                                 .taken = tt_map_pages((size_t)capacity * sizeof *copier->taken)};
}

void tt_copier_close(struct tt_copier *copier) {
    if (copier->taken)
        munmap(copier->taken, (size_t)copier->capacity * sizeof *copier->taken);
    copier->taken = NULL;
}

uint32_t tt_copier_blocks_in_use(const struct tt_copier *copier) {
    const struct tt_file_header *header = (const struct tt_file_header *)copier->pool;
    uint32_t count = copier->far ? copier->far->blocks_in_use(copier->far)
                                 : __atomic_load_n(&header->blocks_in_use, __ATOMIC_ACQUIRE);
    return count < copier->capacity ? count : copier->capacity;
}

bool tt_copier_has_taken(const struct tt_copier *copier, uint32_t index, const struct tt_block *look) {
    return copier->taken && copier->taken[index] == mark_of_events(LOAD(look->version), TT_BLOCK_SEALED);
}

static bool holds_events(const struct tt_block *block) {
    return LOAD(block->kind) == TT_BLOCK_EVENTS;
}

static bool copy_to_scratch(struct tt_copier *copier, uint32_t index) {
    return copier->far ? copier->far->copy(copier->far, index, copier->scratch)
                       : tt_block_copy(copier->scratch, &copier->pool[index]);
}

static int take_description(struct tt_copier *copier, uint32_t index) {
    struct tt_block *copy = copier->scratch;
    if (holds_events(tt_copier_look(copier, index)) || !copy_to_scratch(copier, index) || holds_events(copy))
        return 0;
    if (copy->kind == TT_BLOCK_PROCESS)
        copier->resets = copy->words[offsetof(struct tt_process_info, resets) / sizeof *copy->words];
    if (copier->taken) {
        uint32_t mark = mark_of_description(copy);
        if (copier->taken[index] == mark)
            return 0;
        copier->taken[index] = mark;
    }
    return copier->sink->put(copier->sink, copy);
}

/* Returns whether the scratch block now holds events that are worth handing over. */
static bool copy_events(struct tt_copier *copier, uint32_t index) {
    const struct tt_block *look = tt_copier_look(copier, index);
    return holds_events(look) && !tt_copier_has_taken(copier, index, look) &&
           copy_to_scratch(copier, index) && holds_events(copier->scratch);
}

static int hand_over_events(struct tt_copier *copier, uint32_t index) {
    struct tt_block *copy = copier->scratch;
    if (copier->taken)
        copier->taken[index] = mark_of_events(copy->version, copy->flags);
    if (copy->opened > copier->newest)
        copier->newest = copy->opened;
    /* Of forgotten history only the header matters: it shows that the thread was not lost. */
    if ((int32_t)(copy->resets - copier->resets) < 0)
        copy->used = 0;
    return copier->sink->put(copier->sink, copy);
}

int tt_copier_take_finished(struct tt_copier *copier, uint32_t index) {
    if (!holds_events(tt_copier_look(copier, index)))
        return take_description(copier, index);
    bool is_finished = copy_events(copier, index) && copier->scratch->flags & TT_BLOCK_SEALED;
    return is_finished ? hand_over_events(copier, index) : 0;
}

static int take_events(struct tt_copier *copier, uint32_t index) {
    return copy_events(copier, index) ? hand_over_events(copier, index) : 0;
}

/* A ring may have finished a block, or used a whole one, behind the pass before this, and gone on to one
 * ahead of that pass. Every block before the newest one taken is complete by now, so taking those leaves no
 * hole. */
static int take_missed_events(struct tt_copier *copier, uint32_t index) {
    const struct tt_block *block = tt_copier_look(copier, index);
    if (!copier->taken || copier->taken[index] == mark_of_events(LOAD(block->version), LOAD(block->flags)))
        return 0;
    bool was_missed = copy_events(copier, index) && copier->scratch->opened <= copier->newest;
    return was_missed ? hand_over_events(copier, index) : 0;
}

static int make_pass(struct tt_copier *copier, int (*take)(struct tt_copier *copier, uint32_t index)) {
    int status = 0;
    for (uint32_t i = 1, count = tt_copier_blocks_in_use(copier); i < count && !status; i++)
        status = take(copier, i);
    return status;
}

int tt_copier_take_descriptions(struct tt_copier *copier) {
    return make_pass(copier, take_description);
}

/* Descriptions go first, so that a file that is cut short can still be read, and again last if they have
 * changed, so that every event has its site. */
int tt_copier_take_all(struct tt_copier *copier) {
    int status = make_pass(copier, take_description);
    status = status ? status : make_pass(copier, take_events);
    status = status ? status : make_pass(copier, take_missed_events);
    return status ? status : make_pass(copier, take_description);
}

int tt_snapshot(const struct tt_block *pool, uint32_t capacity, struct tt_block_sink *sink,
                struct tt_block *scratch) {
    struct tt_copier copier;
    tt_copier_open(&copier, pool, capacity, sink, scratch);
    int status = tt_copier_take_all(&copier);
    tt_copier_close(&copier);
    return status;
}
