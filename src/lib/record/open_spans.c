#include "record/open_spans.h"

#include "record/sites.h"

enum { MOST_BLOCKS = 16 };

/* Of the spans that are open: how many began in the first block, and how many since. */
struct depth {
    uint32_t first, later;
};

/* Follows a block's events up to `ticks`. Ends of spans from before the first block are passed over. */
static void follow(const struct tt_block *block, uint64_t ticks, struct depth *depth, uint32_t *begun) {
    uint64_t high = block->opened >> 32;
    for (uint32_t at = 0; at < block->used; at += tt_tag_words(block->words[at])) {
        uint32_t tag = block->words[at], number = tt_tag_number(tag);
        if (tag & TT_TAG_RECORD && number == TT_RECORD_BASE)
            high = block->words[at + 1];
        if (tag & (TT_TAG_RECORD | TT_TAG_STAMPED))
            continue;
        if ((int64_t)((high << 32 | block->words[at + 1]) - ticks) > 0)
            return;
        if (number != TT_END_SITE)
            *begun += tt_site_begins_span(number);
        else if (depth->later)
            depth->later--;
        else if (depth->first)
            depth->first--;
    }
}

/* How many blocks, from this one on, were opened by then; 0 if more than the most. */
static uint32_t blocks_until(const struct tt_pool *pool, uint32_t block, uint64_t ticks) {
    uint32_t count = 0;
    for (; block && (int64_t)(pool->blocks[block].opened - ticks) <= 0; block = pool->links[block].next)
        if (count++ > MOST_BLOCKS)
            return 0;
    return count;
}

bool tt_has_span_open_at(const struct tt_pool *pool, uint32_t block, uint64_t ticks) {
    struct depth depth = {0};
    uint32_t count = blocks_until(pool, block, ticks);
    for (uint32_t i = 0; i < count && (!i || depth.first); i++, block = pool->links[block].next)
        follow(&pool->blocks[block], ticks, &depth, i ? &depth.later : &depth.first);
    return depth.first;
}
