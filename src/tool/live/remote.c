/* The kernel copies the bytes of one read in any order. So each load that tt_block_copy() orders is a read of
 * its own here: see docs/memory-order.md. */
#include "live/remote.h"

#include <string.h>

#include "format/records.h"

enum { ATTEMPTS = 4 };

static bool read_start(struct tt_remote *remote, uint32_t index, struct tt_block *block, uint32_t words) {
    uint64_t address = remote->address + (uint64_t)index * TT_BLOCK_SIZE;
    if (tt_memory_read(remote->memory, address, block, tt_block_size(words)))
        return true;
    remote->is_cut = true;
    memset(block, 0, tt_block_size(words));
    return false;
}

static const struct tt_block *look(struct tt_far_pool *far, uint32_t index) {
    struct tt_remote *remote = (struct tt_remote *)far;
    read_start(remote, index, &remote->look, TT_LOOK_WORDS);
    return &remote->look;
}

static bool has_block(const struct tt_remote *remote, uint32_t index) {
    char byte;
    return tt_memory_read(remote->memory, remote->address + (uint64_t)index * TT_BLOCK_SIZE, &byte, 1);
}

/* The count is not trusted beyond the mapping, which may have grown since the regions were listed. */
static uint32_t blocks_in_use(struct tt_far_pool *far) {
    struct tt_remote *remote = (struct tt_remote *)far;
    struct tt_file_header header;
    if (!tt_memory_read(remote->memory, remote->address, &header, sizeof header)) {
        remote->is_cut = true;
        return 0;
    }
    uint64_t listed = tt_memory_extent(remote->memory, remote->address) / TT_BLOCK_SIZE;
    if (header.blocks_in_use <= listed ||
        (!remote->memory->is_dump && has_block(remote, header.blocks_in_use - 1)))
        return header.blocks_in_use;
    remote->is_cut = true;
    return (uint32_t)listed;
}

/* A record's tag is stored after its contents, so the tags must come from an earlier read than the contents.
 */
static void take_earlier_tags(struct tt_block *block, struct tt_block *earlier) {
    earlier->used = block->used;
    for (struct tt_record record = {0}; tt_block_next_record(earlier, &record);)
        block->words[record.at] = record.tag;
}

/* Nothing promises that the kernel loads a length in one piece while it changes. One that came out too long
 * does so twice only by a further coincidence, and one that came out too short ends within a record. */
static uint32_t whole_records(const struct tt_block *block, uint32_t earlier_used) {
    uint32_t end = 0;
    for (struct tt_record record = {0}; tt_block_next_record(block, &record) && record.end <= earlier_used;)
        end = record.end;
    return end;
}

/* Leaves the contents in remote->staged. `spare` is overwritten. */
static void stage(struct tt_remote *remote, uint32_t index, struct tt_block *spare) {
    struct tt_block *staged = &remote->staged;
    read_start(remote, index, staged, 0);
    uint32_t flags = staged->flags, earlier_used = staged->used;
    read_start(remote, index, staged, 0);
    uint32_t used = staged->used < TT_BLOCK_WORDS ? staged->used : TT_BLOCK_WORDS;
    bool is_catalog = staged->kind == TT_BLOCK_CATALOG;
    if (is_catalog)
        read_start(remote, index, spare, used);
    read_start(remote, index, staged, used);
    staged->flags = flags;
    staged->used = used;
    if (is_catalog)
        take_earlier_tags(staged, spare);
    else if (staged->kind == TT_BLOCK_EVENTS && !(flags & TT_BLOCK_SEALED) && used != earlier_used)
        staged->used = whole_records(staged, earlier_used);
}

static bool copy_block(struct tt_far_pool *far, uint32_t index, struct tt_block *copy) {
    struct tt_remote *remote = (struct tt_remote *)far;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint32_t version = look(far, index)->version;
        if (version & 1 || !remote->look.sequence)
            return false;
        stage(remote, index, copy);
        if (look(far, index)->version == version && remote->look.sequence)
            return tt_block_copy(copy, &remote->staged);
    }
    return false;
}

void tt_remote_open(struct tt_remote *remote, const struct tt_memory *memory, uint64_t address) {
    *remote =
        (struct tt_remote){.far = {blocks_in_use, look, copy_block}, .memory = memory, .address = address};
}
