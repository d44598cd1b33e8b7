#include "base/pages.h"
#include "format/block.h"

struct snapshot {
    const struct tt_block *pool;
    struct tt_block_sink *sink;
    struct tt_block *copy;
    /* By block, for those handed over: a catalog's checksum, or the version of a block of events, plus one if
     * it was still being filled. NULL if there was no memory for it. */
    uint32_t *seen;
    uint32_t resets;
    uint64_t latest; /* when the newest block of events that was handed over was opened, or 0 */
};

static uint32_t blocks_in_use(const struct tt_block *pool, uint32_t capacity) {
    uint32_t count = __atomic_load_n(&((const struct tt_file_header *)pool)->blocks_in_use, __ATOMIC_ACQUIRE);
    return count < capacity ? count : capacity;
}

static bool holds_events(const struct tt_block *block) {
    return __atomic_load_n(&block->kind, __ATOMIC_RELAXED) == TT_BLOCK_EVENTS;
}

static int put_description(struct snapshot *snapshot, uint32_t index) {
    struct tt_block *copy = snapshot->copy;
    if (holds_events(&snapshot->pool[index]) || !tt_block_copy(copy, &snapshot->pool[index]) ||
        copy->kind == TT_BLOCK_EVENTS)
        return 0;
    if (copy->kind == TT_BLOCK_PROCESS)
        snapshot->resets = copy->words[offsetof(struct tt_process_info, resets) / sizeof *copy->words];
    if (snapshot->seen) {
        uint32_t checksum = tt_block_checksum(copy) | 1;
        if (snapshot->seen[index] == checksum)
            return 0;
        snapshot->seen[index] = checksum;
    }
    return snapshot->sink->put(snapshot->sink, copy);
}

static int put_copy(struct snapshot *snapshot, uint32_t index) {
    struct tt_block *copy = snapshot->copy;
    if (snapshot->seen)
        snapshot->seen[index] = copy->version + !(copy->flags & TT_BLOCK_SEALED);
    /* Of forgotten history only the header matters: it shows that the thread was not lost. */
    if ((int32_t)(copy->resets - snapshot->resets) < 0)
        copy->used = 0;
    return snapshot->sink->put(snapshot->sink, copy);
}

static int put_events(struct snapshot *snapshot, uint32_t index) {
    if (!holds_events(&snapshot->pool[index]) || !tt_block_copy(snapshot->copy, &snapshot->pool[index]))
        return 0;
    if (snapshot->copy->opened > snapshot->latest)
        snapshot->latest = snapshot->copy->opened;
    return put_copy(snapshot, index);
}

/* A writer may have finished a block, or used a whole one, behind the first pass, and gone on to one ahead of
 * it. Everything before the newest block is complete by now, so this leaves no hole. Readers take the longer
 * of two copies. */
static int put_missed(struct snapshot *snapshot, uint32_t index) {
    const struct tt_block *block = &snapshot->pool[index];
    if (!snapshot->seen || !holds_events(block))
        return 0;
    bool is_sealed = __atomic_load_n(&block->flags, __ATOMIC_RELAXED) & TT_BLOCK_SEALED;
    if (snapshot->seen[index] == __atomic_load_n(&block->version, __ATOMIC_RELAXED) + !is_sealed ||
        !tt_block_copy(snapshot->copy, block) || snapshot->copy->opened > snapshot->latest)
        return 0;
    return put_copy(snapshot, index);
}

/* Descriptions go first, so that a file that is cut short can still be read, and again last if they have
 * changed, so that every event has its site. */
static int take(struct snapshot *snapshot, uint32_t capacity) {
    static int (*const passes[])(struct snapshot *, uint32_t) = {put_description, put_events, put_missed,
                                                                 put_description};
    int status = 0;
    for (size_t pass = 0; pass < sizeof passes / sizeof *passes; pass++)
        for (uint32_t i = 1, count = blocks_in_use(snapshot->pool, capacity); i < count && !status; i++)
            status = passes[pass](snapshot, i);
    return status;
}

int tt_snapshot(const struct tt_block *pool, uint32_t capacity, struct tt_block_sink *sink,
                struct tt_block *scratch) {
    size_t size = (size_t)capacity * sizeof(uint32_t);
    struct snapshot snapshot = {pool, sink, scratch, tt_map_pages(size), 0, 0};
    int status = take(&snapshot, capacity);
    if (snapshot.seen)
        munmap(snapshot.seen, size);
    return status;
}
