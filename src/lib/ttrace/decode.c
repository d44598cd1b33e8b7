#include "ttrace/decode.h"

#include <string.h>

#include "ttrace/kept.h"

/* What has been seen since the last event. */
struct prefix {
    uint16_t counts_at, overhead_at;
    uint8_t gap;
};

/* Returns whether the record is an item in its own right. */
static bool read_record(const struct tt_record *record, uint64_t *high, struct prefix *prefix,
                        struct tt_block_facts *facts) {
    const uint32_t *words = record->words, count = record->count, at = record->at;
    switch (count ? tt_tag_number(record->tag) : TT_RECORD_PENDING) {
    case TT_RECORD_BASE:
        *high = (uint64_t)words[0] << 32;
        facts->clocks_end = record->end;
        break;
    case TT_RECORD_CLOCKS:
        facts->clocks_end = record->end;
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
    case TT_RECORD_WAIT:
        if (count < TT_WORDS_OF(struct tt_wait_record))
            break;
        facts->has_waits = true;
        facts->waits_end = tt_get_wide(words + offsetof(struct tt_wait_record, to) / sizeof *words);
        return true;
    case TT_RECORD_TURN:
        if (count < TT_WORDS_OF(struct tt_turn_record))
            break;
        facts->has_turns = true;
        return true;
    case TT_RECORD_SAMPLE:
        return count >= 4;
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

static void mark_kept(const struct tt_indexed_thread *thread, bool is_all_kept, struct tt_item *items,
                      uint32_t count) {
    for (struct tt_item *item = items; item < items + count; item++)
        item->flags = (item->flags & ~TT_ITEM_PLAIN) |
                      (is_all_kept || tt_kept_covers(thread, item->ticks) ? TT_ITEM_KEPT : TT_ITEM_HIDDEN);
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

/* A short cut past the walk over records, for the usual case: more events like the one before `*next`, in
 * order, with nothing between them. Returns where they end. */
static inline uint32_t decode_alike(const struct tt_block *block, uint32_t at, struct tt_item **next) {
    struct tt_item *item = *next;
    const struct tt_item *model = item - 1;
    const uint32_t sort = block->words[model->at] & (TT_TAG_RECORD | TT_TAG_STAMPED), used = block->used;
    const uint64_t high = model->ticks >> 32 << 32;
    const uint8_t flags = model->flags | TT_ITEM_PLAIN;
    uint32_t previous = (uint32_t)model->ticks;
    while (at + 1 < used) {
        /* Another sort of tag leaves high bits that make the length too great. */
        uint32_t words = (block->words[at] ^ sort) >> 20, low = block->words[at + 1];
        if (words < 2 || at + words > used || low < previous)
            break;
        *item++ = (struct tt_item){high | low, high | low, at, .flags = flags};
        previous = low;
        at += words;
    }
    *next = item;
    return at;
}

/* Each thread's order is kept, so an event whose clock stepped back sorts with the latest before it. */
static inline void place_by_clock(struct tt_item *item, struct tt_ring_position *position,
                                  struct tt_block_facts *facts) {
    if (__builtin_expect(position->has_previous && tt_is_earlier(item->ticks, position->latest), 0)) {
        uint64_t step_back = position->latest - item->ticks;
        if (step_back > facts->longest_step_back)
            facts->longest_step_back = step_back;
        item->key = position->latest;
    }
    if (__builtin_expect(tt_is_earlier(item->key, position->previous), 0))
        facts->is_unsorted = true;
    item->flags = TT_ITEM_FROM_CLOCK;
    position->latest = position->previous = item->key;
}

uint32_t tt_decode_block(const struct tt_block *block, const struct tt_entry *entry,
                         struct tt_ring_position *position_after, struct tt_item *items,
                         struct tt_block_facts *facts) {
    struct tt_ring_position position = *position_after;
    struct prefix prefix = {.gap = position.gap};
    struct tt_record record = {0};
    struct tt_item *item = items;
    uint64_t high = block->opened >> 32 << 32;
    *facts = (struct tt_block_facts){0};
    while (tt_block_next_record(block, &record)) {
        if (record.tag & TT_TAG_RECORD) {
            if (read_record(&record, &high, &prefix, facts)) {
                uint64_t ticks = tt_get_wide(record.words);
                /* A wait is written when it is over, and so after any in a signal handler meanwhile. */
                bool keeps_order = tt_tag_number(record.tag) == TT_RECORD_OFF_CPU || position.has_previous;
                uint64_t key = keeps_order && tt_is_earlier(ticks, position.latest) ? position.latest : ticks;
                facts->is_unsorted |= item > items && tt_is_earlier(key, item[-1].key);
                *item++ = (struct tt_item){ticks, key, .at = record.at};
            }
            continue;
        }
        bool has_stamp = record.count, is_callers_stamp = record.tag & TT_TAG_STAMPED;
        if (!has_stamp) {
            facts->is_damaged = true;
            break;
        }
        uint64_t ticks = high | record.words[0];
        *item =
            (struct tt_item){ticks, ticks, record.at, prefix.counts_at, prefix.overhead_at, prefix.gap, 0};
        position.gap = TT_GAP_NONE;
        if (is_callers_stamp)
            place_stamped(item++, &position, facts);
        else
            place_by_clock(item++, &position, facts);
        position.has_previous = true;
        prefix = (struct prefix){.gap = position.gap};
        bool is_in_order = ticks == position.previous;
        if (is_in_order && !prefix.gap) {
            record.end = decode_alike(block, record.end, &item);
            position.previous = item[-1].ticks;
            position.latest = is_callers_stamp ? position.latest : position.previous;
        }
    }
    facts->is_damaged |= tt_block_is_damaged_after(block, &record);
    *position_after = position;
    uint32_t count = (uint32_t)(item - items);
    if (block->flags & TT_BLOCK_KEPT)
        mark_kept(entry->thread, block->flags & TT_BLOCK_HELD, items, count);
    if (entry->gap_before && count)
        mark_end_of_hole(items, count, entry->gap_before);
    return count;
}
