/* Finds the events in one block. Nothing in it is trusted. */
#include "ttrace/blocks.h"

/* What has been seen since the last event. */
struct prefix {
    uint16_t counts_at, overhead_at;
    uint8_t gap;
};

/* Returns whether the record is an item in its own right. */
static bool read_record(const struct tt_block *block, uint32_t at, uint64_t *high, struct prefix *prefix,
                        struct tt_block_facts *facts) {
    const uint32_t *words = block->words + at + 1;
    uint32_t count = tt_tag_words(block->words[at]) - 1;
    switch (count ? tt_tag_number(block->words[at]) : TT_RECORD_PENDING) {
    case TT_RECORD_BASE:
        *high = (uint64_t)words[0] << 32;
        break;
    case TT_RECORD_NAME:
        facts->name = (const char *)words;
        facts->name_length = strnlen(facts->name, count * sizeof *words);
        break;
    case TT_RECORD_RING_START:
        facts->has_ring_start = count >= 2;
        facts->ring_start = count >= 2 ? tt_get_wide(words) : 0;
        break;
    case TT_RECORD_GAP:
        prefix->gap = words[0] && words[0] <= TT_GAP_NEW_TRACE ? words[0] : TT_GAP_DROPPED;
        break;
    case TT_RECORD_OVERHEAD:
        prefix->overhead_at = count >= 2 ? at + 1 : 0;
        break;
    case TT_RECORD_COUNTS:
    case TT_RECORD_STEP_COUNTS:
        prefix->counts_at = at + 1;
        break;
    case TT_RECORD_OFF_CPU:
        return count >= 5;
    default:
        break;
    }
    return false;
}

/* An event with the caller's stamp is sorted into its place. If that is back among earlier events, its counts
 * belong to no step there, and a gap before it is also before the next event that stays where it is. */
static void place_stamped(struct tt_item *item, struct tt_ring_position *position,
                          struct tt_block_facts *facts) {
    item->key = item->ticks;
    if (position->has_previous && tt_is_earlier(item->key, position->previous)) {
        facts->is_unsorted = true;
        item->counts_at = 0;
        position->gap = item->gap;
    } else {
        position->previous = item->key;
    }
}

static void mark_kept(const struct tt_lane *lane, struct tt_item *items, uint32_t count) {
    for (struct tt_item *item = items; item < items + count; item++) {
        bool is_inside = !lane->kept.count;
        for (size_t i = 0; i < lane->kept.count && !is_inside; i++)
            is_inside =
                item->ticks - lane->kept.items[i].from <= lane->kept.items[i].to - lane->kept.items[i].from;
        item->flags = (item->flags & ~TT_ITEM_PLAIN) | (is_inside ? TT_ITEM_KEPT : TT_ITEM_HIDDEN);
    }
}

/* A caller's stamp may lie inside the hole, so the first that the clock gave ends it. */
static void mark_end_of_hole(struct tt_item *items, uint32_t count, enum tt_gap gap) {
    uint32_t first = 0;
    while (first < count && !(items[first].flags & TT_ITEM_FROM_CLOCK))
        first++;
    first = first < count ? first : 0;
    items[first].flags = (items[first].flags & ~TT_ITEM_PLAIN) | TT_ITEM_ENDS_HOLE;
    items[first].gap = gap;
}

/* The usual case: more events like the one before `item`, in order, with nothing between them. Returns where
 * they end. */
static uint32_t decode_alike(const struct tt_block *block, uint32_t at, struct tt_item **next) {
    struct tt_item *item = *next;
    const struct tt_item *model = item - 1;
    const uint32_t sort = block->words[model->at] & (TT_TAG_RECORD | TT_TAG_STAMPED), used = block->used;
    const uint64_t high = model->ticks >> 32 << 32;
    const uint8_t flags = model->flags | TT_ITEM_PLAIN;
    for (uint32_t previous = (uint32_t)model->ticks; at + 1 < used; item++) {
        /* Another sort of tag leaves high bits that make the length too great. */
        uint32_t words = (block->words[at] ^ sort) >> 20, low = block->words[at + 1];
        if (words < 2 || at + words > used || low < previous)
            break;
        *item = (struct tt_item){high | low, high | low, at, .flags = flags};
        previous = low;
        at += words;
    }
    *next = item;
    return at;
}

uint32_t tt_blocks_decode(const struct tt_block *block, const struct tt_entry *entry,
                          struct tt_ring_position *position_after, struct tt_item *items,
                          struct tt_block_facts *facts) {
    struct tt_ring_position position = *position_after;
    struct prefix prefix = {.gap = position.gap};
    struct tt_item *item = items;
    uint64_t high = block->opened >> 32 << 32;
    *facts = (struct tt_block_facts){0};
    for (uint32_t at = 0, words, used = block->used; at < used; at += words) {
        uint32_t tag = block->words[at];
        words = tt_tag_words(tag);
        if (words > used - at || words < (tag & TT_TAG_RECORD ? 1 : 2)) {
            facts->is_damaged = true;
            break;
        }
        if (tag & TT_TAG_RECORD) {
            if (read_record(block, at, &high, &prefix, facts)) {
                uint64_t ticks = tt_get_wide(block->words + at + 1);
                *item++ = (struct tt_item){
                    ticks, tt_is_earlier(ticks, position.latest) ? position.latest : ticks, .at = at};
            }
            continue;
        }
        uint64_t ticks = high | block->words[at + 1];
        *item = (struct tt_item){ticks, ticks, at, prefix.counts_at, prefix.overhead_at, prefix.gap, 0};
        position.gap = TT_GAP_NONE;
        if (tag & TT_TAG_STAMPED) {
            place_stamped(item, &position, facts);
        } else {
            if (__builtin_expect(tt_is_earlier(ticks, position.latest), 0)) {
                uint64_t step_back = position.has_previous ? position.latest - ticks : 0;
                facts->longest_step_back =
                    step_back > facts->longest_step_back ? step_back : facts->longest_step_back;
                item->key = position.has_previous ? position.latest : ticks;
            }
            if (__builtin_expect(tt_is_earlier(item->key, position.previous), 0))
                facts->is_unsorted = true;
            item->flags = TT_ITEM_FROM_CLOCK;
            position.latest = position.previous = item->key;
        }
        position.has_previous = true;
        prefix = (struct prefix){.gap = position.gap};
        if ((item++)->ticks == position.previous && !prefix.gap) {
            words = decode_alike(block, at + words, &item) - at;
            position.previous = item[-1].ticks;
            position.latest = tag & TT_TAG_STAMPED ? position.latest : position.previous;
        }
    }
    *position_after = position;
    uint32_t count = (uint32_t)(item - items);
    if (block->flags & TT_BLOCK_KEPT)
        mark_kept(entry->lane, items, count);
    if (entry->gap_before && count)
        mark_end_of_hole(items, count, entry->gap_before);
    return count;
}
