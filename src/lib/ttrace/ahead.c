#include "ttrace/ahead.h"

#include <stdlib.h>

#include "ttrace/run.h"

/* The entries of one update are in order of thread, ring and sequence. */
static const struct tt_entry *successor(const struct tt_index *index, const struct tt_entry *entry) {
    const struct tt_entry *next = entry + 1;
    bool follows = next < index->entries.items + index->entries_ready && next->kind == TT_ENTRY_EVENTS &&
                   next->thread == entry->thread && next->ring == entry->ring &&
                   next->sequence == entry->sequence + 1;
    return follows && next->item_count && !next->gap_before && !((entry->flags ^ next->flags) & TT_BLOCK_KEPT)
               ? next
               : NULL;
}

/* A failure is left for the merge to meet, when it loads the block. */
static struct tt_coming_event search_next_block(const struct tt_event_maker *maker,
                                                const struct tt_entry *entry, bool wants_hook) {
    struct tt_coming_event event = TT_NOTHING_AHEAD;
    const struct tt_entry *next = successor(maker->index, entry);
    struct tt_block *block = next ? malloc(tt_block_size(next->place.used)) : NULL;
    if (block && !tt_entry_fetch_raised(next, next->thread, block)) {
        for (struct tt_record record = {0};
             tt_block_next_record(block, &record) && !tt_record_is(&record, TT_RECORD_GAP, 0);) {
            if (record.tag & TT_TAG_RECORD)
                continue;
            event = tt_ahead_in_block(maker, next, block->words + record.at,
                                      tt_entry_time(next, next->first_key));
            if (event.hook.site || !wants_hook)
                break;
        }
    }
    free(block);
    return event;
}

struct tt_coming_event tt_ahead_in_next_block(const struct tt_event_maker *maker,
                                              const struct tt_entry *entry) {
    return search_next_block(maker, entry, false);
}

struct tt_hook_event tt_ahead_find_hook(const struct tt_event_maker *maker, const struct tt_run *run) {
    const struct tt_item *item = run->next_item;
    for (const struct tt_streak_event *event = run->next; event != run->end; event++) {
        if (!event->site && (item->gap || item->flags & TT_ITEM_HIDDEN))
            return TT_NOTHING_AHEAD.hook;
        item += !event->site;
        struct tt_hook_event hook = tt_ahead_in_block(maker, run->entry, event->words, event->time).hook;
        if (hook.site)
            return hook;
    }
    return search_next_block(maker, run->entry, true).hook;
}
