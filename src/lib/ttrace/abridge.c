#include "ttrace/abridge.h"

#include <errno.h>
#include <string.h>

enum { HEADER_WORDS = TT_BLOCK_HEADER_SIZE / sizeof(uint32_t), BARE_EVENT_WORDS = 2 };

/* Events in order, with one sort of stamp and no other record between them. */
struct series {
    uint32_t last, end; /* in the block's words */
    uint32_t count;
};

static struct series follow_series(const struct tt_block *block, const struct tt_record *first) {
    const uint32_t sort = first->tag & TT_TAG_STAMPED, used = block->used;
    struct series series = {first->at, first->end, 1};
    for (uint32_t previous = first->words[0]; series.end + 1 < used; series.count++) {
        /* Another sort of tag leaves high bits that make the length too great. */
        uint32_t words = (block->words[series.end] ^ sort) >> 20, low = block->words[series.end + 1];
        if (words < BARE_EVENT_WORDS || series.end + words > used || low < previous)
            break;
        previous = low;
        series.last = series.end;
        series.end += words;
    }
    return series;
}

static uint32_t *put_bare_event(uint32_t *to, const uint32_t *event) {
    to[0] = tt_event_tag(tt_tag_number(event[0]), BARE_EVENT_WORDS) | (event[0] & TT_TAG_STAMPED);
    to[1] = event[1];
    return to + BARE_EVENT_WORDS;
}

bool tt_abridge(const struct tt_block *block, struct tt_abridgement *abridgement) {
    if (block->kind != TT_BLOCK_EVENTS || block->flags & TT_BLOCK_KEPT)
        return false;
    uint32_t *const start = abridgement->block + HEADER_WORDS, *to = start;
    struct tt_record record = {0};
    abridgement->left_out = 0;
    while (tt_block_next_record(block, &record)) {
        bool is_event = !(record.tag & TT_TAG_RECORD);
        uint32_t most_words = is_event ? 2 * BARE_EVENT_WORDS : 1 + record.count;
        if (to - start + most_words > TT_ABRIDGED_WORDS || (is_event && !record.count))
            return false;
        if (!is_event) {
            to = mempcpy(to, block->words + record.at, most_words * sizeof *to);
            continue;
        }
        struct series series = follow_series(block, &record);
        to = put_bare_event(to, block->words + record.at);
        if (series.count > 1) {
            to = put_bare_event(to, block->words + series.last);
            abridgement->left_out += series.count - 2;
        }
        record.end = series.end;
    }
    uint32_t used = (uint32_t)(to - start);
    memcpy(abridgement->block, block, TT_BLOCK_HEADER_SIZE);
    abridgement->block[offsetof(struct tt_block, used) / sizeof used] = used;
    abridgement->size = (uint32_t)tt_block_size(used);
    return !tt_block_is_damaged_after(block, &record);
}

/* In the list, each is `left_out` and then its block, whose place is the handle. */
int tt_abridgements_add(tt_abridgements *list, const struct tt_abridgement *abridgement, uint32_t *handle) {
    size_t end = list->count + 1 + abridgement->size / sizeof *list->items;
    *handle = 0;
    if (end > UINT32_MAX)
        return 0;
    if (!tt_array_reserve(list, end))
        return -ENOMEM;
    list->items[list->count] = abridgement->left_out;
    *handle = (uint32_t)list->count + 1;
    memcpy(list->items + *handle, abridgement->block, abridgement->size);
    list->count = end;
    return 0;
}

uint32_t tt_abridgements_get(const tt_abridgements *list, uint32_t handle, struct tt_block *block) {
    memcpy(block, list->items + handle, TT_BLOCK_HEADER_SIZE);
    memcpy(block->words, list->items + handle + HEADER_WORDS, block->used * sizeof *block->words);
    return list->items[handle - 1];
}
