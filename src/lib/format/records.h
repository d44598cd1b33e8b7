/* The one walk over the records of a block. It trusts no length: a record that is empty, or that reaches past
 * the words in use, ends the walk early.
 *
 *     for (struct tt_record record = {0}; tt_block_next_record(block, &record);)
 *
 * The block must be a private copy. */
#ifndef TT_FORMAT_RECORDS_H
#define TT_FORMAT_RECORDS_H

#include "format/layout.h"

struct tt_record {
    uint32_t tag;
    uint32_t at, end;      /* in the block's words: its tag, and the next record's */
    const uint32_t *words; /* after the tag */
    uint32_t count;        /* of those */
};

static inline bool tt_block_next_record(const struct tt_block *block, struct tt_record *record) {
    uint32_t at = record->end;
    if (at >= block->used)
        return false;
    uint32_t tag = block->words[at], length = tt_tag_words(tag);
    if (!length || length > block->used - at)
        return false;
    *record = (struct tt_record){tag, at, at + length, block->words + at + 1, length - 1};
    return true;
}

/* After a walk: whether it ended early. */
static inline bool tt_block_is_damaged_after(const struct tt_block *block, const struct tt_record *last) {
    return last->end < block->used;
}

static inline bool tt_record_is(const struct tt_record *record, enum tt_record_kind kind,
                                uint32_t least_words) {
    return record->tag & TT_TAG_RECORD && tt_tag_number(record->tag) == kind && record->count >= least_words;
}

/* The bytes of a block that mean something. */
static inline size_t tt_block_size(uint32_t used) {
    return TT_BLOCK_HEADER_SIZE + used * sizeof(uint32_t);
}

#endif
