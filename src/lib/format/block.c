#include "format/block.h"

#include <string.h>

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

/* Catalog records are finished out of order, so each has its own release: see tt_catalog_commit(). */
static void copy_catalog(struct tt_block *copy, const struct tt_block *shared) {
    for (uint32_t at = 0; at < copy->used;) {
        uint32_t tag = __atomic_load_n(&shared->words[at], __ATOMIC_ACQUIRE), end = at + tt_tag_words(tag);
        copy->words[at] = tag;
        if (end == at || end > copy->used)
            end = copy->used;
        while (++at < end)
            copy->words[at] = tt_tag_number(tag) == TT_RECORD_PENDING ? 0 : LOAD(shared->words[at]);
    }
}

static void copy_contents(struct tt_block *copy, const struct tt_block *shared) {
    /* Flags before length: a block that is seen sealed is seen whole. Pairs with add_flag() in ring.c. */
    copy->flags = __atomic_load_n(&shared->flags, __ATOMIC_ACQUIRE);
    /* Pairs with the release after each event. */
    uint32_t used = __atomic_load_n(&shared->used, __ATOMIC_ACQUIRE);
    copy->used = used < TT_BLOCK_WORDS ? used : TT_BLOCK_WORDS;
    copy->kind = LOAD(shared->kind);
    copy->process = LOAD(shared->process);
    copy->opened = LOAD(shared->opened);
    copy->thread = LOAD(shared->thread);
    copy->tid = LOAD(shared->tid);
    copy->ring = LOAD(shared->ring);
    copy->resets = LOAD(shared->resets);
    copy->stamp_high = copy->checksum = 0;
    if (copy->kind == TT_BLOCK_CATALOG) {
        copy_catalog(copy, shared);
        return;
    }
#pragma GCC unroll 8
    for (uint32_t at = 0, end = copy->used; at < end; at++)
        copy->words[at] = LOAD(shared->words[at]);
}

bool tt_block_copy(struct tt_block *copy, const struct tt_block *shared) {
    for (int attempt = 0; attempt < 4; attempt++) {
        /* Pairs with the release in tt_block_publish(). */
        copy->version = __atomic_load_n(&shared->version, __ATOMIC_ACQUIRE);
        copy->sequence = LOAD(shared->sequence);
        if (copy->version & 1 || !copy->sequence)
            return false;
        copy_contents(copy, shared);
        /* Pairs with the fence in tt_block_withdraw(): if anything above came from the block's next use, the
         * load below sees a later version. */
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (LOAD(shared->version) == copy->version)
            return true;
    }
    return false;
}

void tt_block_start(struct tt_block *block, enum tt_block_kind kind, uint64_t process) {
    memset(block, 0, TT_BLOCK_HEADER_SIZE);
    block->sequence = 1;
    block->kind = kind;
    block->process = process;
}

uint32_t *tt_block_add_record(struct tt_block *block, enum tt_record_kind kind, uint32_t words) {
    if (words >= TT_BLOCK_WORDS - block->used)
        return NULL;
    uint32_t *record = block->words + block->used;
    block->used += 1 + words;
    record[0] = tt_record_tag(kind, 1 + words);
    return memset(record + 1, 0, words * sizeof *record);
}

bool tt_block_add_note(struct tt_block *block, enum tt_note_kind kind, const char *text) {
    size_t length = strnlen(text, TT_MAX_FORMAT);
    uint32_t *words = tt_block_add_record(block, TT_RECORD_NOTE, 1 + tt_words_for(length + 1));
    if (words) {
        words[0] = kind;
        memcpy(words + 1, text, length);
    }
    return words;
}

static uint64_t mix(uint64_t state, uint64_t value) {
    state = (state ^ value) * 0x9e3779b97f4a7c15;
    return state ^ state >> 29;
}

/* Four lanes, so that the multiplications overlap. */
uint32_t tt_block_checksum(const struct tt_block *block) {
    uint64_t header[7], a = 1, b = 2, c = 3, d = 4;
    memcpy(header, block, sizeof header);
    const uint32_t *next = block->words, *end = next + block->used;
    for (; end - next >= 8; next += 8) {
        a = mix(a, tt_get_wide(next));
        b = mix(b, tt_get_wide(next + 2));
        c = mix(c, tt_get_wide(next + 4));
        d = mix(d, tt_get_wide(next + 6));
    }
    uint64_t sum = mix(mix(mix(mix(0, a), b), c), d);
    while (next < end)
        sum = mix(sum, *next++);
    for (int i = 0; i < 7; i++)
        sum = mix(sum, header[i]);
    return (uint32_t)(mix(sum, block->version) >> 32);
}

void tt_block_finish(struct tt_block *block) {
    memset(block->words + block->used, 0, (TT_BLOCK_WORDS - block->used) * sizeof *block->words);
    block->version = 0;
    block->checksum = tt_block_checksum(block);
}

static int save_block(struct tt_block_sink *sink, struct tt_block *block) {
    struct tt_saver *saver = (struct tt_saver *)sink;
    tt_block_finish(block);
    saver->count++;
    return saver->write(saver, block);
}

int tt_saver_start(struct tt_saver *saver, struct tt_block *scratch) {
    static const struct tt_file_header header = {TT_MAGIC, TT_FORMAT_VERSION, .state = TT_FILE_SAVED};
    memset(scratch, 0, sizeof *scratch);
    memcpy(scratch, &header, sizeof header);
    saver->sink.put = save_block;
    saver->count = 1;
    return saver->write(saver, scratch);
}

int tt_saver_end(struct tt_saver *saver, struct tt_block *scratch) {
    tt_block_start(scratch, TT_BLOCK_END, 0);
    scratch->words[scratch->used++] = saver->count;
    return save_block(&saver->sink, scratch);
}
