/* A tt_intern of thread tags, with a cache in front: every line has a tag, and most are short. */
#ifndef TT_IMPORT_TAG_TABLE_H
#define TT_IMPORT_TAG_TABLE_H

#include "base/intern.h"
#include "import/slice.h"

/* A zeroed one is empty. */
struct tt_tag_table {
    struct tt_intern all;
    struct tt_cached_tag {
        uint64_t first, second; /* its bytes, and zeros */
        uint32_t length_plus_one;
        int index;
    } cache[256];
};

/* Returns the tag's number, or -1. */
static inline int tt_tag_table_find(struct tt_tag_table *table, struct tt_slice tag) {
    size_t length = tt_slice_length(tag);
    if (length >= 16)
        return tt_intern_find(&table->all, tag.start, length);
    uint64_t mask = (UINT64_C(1) << 8 * (length % 8)) - 1;
    uint64_t first = tt_eight_bytes(tag.start) & (length < 8 ? mask : UINT64_MAX);
    uint64_t second = length < 8 ? 0 : tt_eight_bytes(tag.start + 8) & mask;
    struct tt_cached_tag *cached = &table->cache[(first + 31 * second) * UINT64_C(0x9e3779b97f4a7c15) >> 56];
    if (cached->first == first && cached->second == second && cached->length_plus_one == length + 1)
        return cached->index;
    int index = tt_intern_find(&table->all, tag.start, length);
    if (index >= 0)
        *cached = (struct tt_cached_tag){first, second, (uint32_t)length + 1, index};
    return index;
}

#endif
