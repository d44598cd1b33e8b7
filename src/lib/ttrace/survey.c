/* Puts the blocks of events in order, thread by thread and ring by ring, and finds where history is missing.
 */
#include <stdlib.h>

#include "base/error.h"
#include "base/number.h"
#include "ttrace/blocks.h"

#define COMPARE(a, b)                  \
    do {                               \
        if ((a) != (b))                \
            return (a) < (b) ? -1 : 1; \
    } while (0)

struct indexer {
    struct tt_blocks *blocks;
    struct tt_block block;
    struct tt_item items[TT_MOST_ITEMS];
    TT_ARRAY(struct tt_entry) hole_starts;
    size_t wrapped_threads, holes_inside, keeping_threads, damaged_blocks;
    double longest_step_back_ns;
};

/* What is gathered over one thread's rings. */
struct thread_scan {
    struct tt_lane *lane;
    uint64_t event_count;
    char name[TT_MAX_THREAD_NAME + 1];
    uint64_t named_at, history_ticks;
    bool has_wrapped, has_kept;
};

/* Of two copies of one block, the better comes first. */
static int compare_entries(const void *left, const void *right) {
    const struct tt_entry *a = left, *b = right;
    COMPARE(a->kind, b->kind);
    COMPARE(a->owner, b->owner);
    COMPARE(a->thread, b->thread);
    COMPARE(a->ring, b->ring);
    COMPARE(a->sequence, b->sequence);
    COMPARE(b->used, a->used);
    COMPARE(a->flags & TT_BLOCK_KEPT, b->flags & TT_BLOCK_KEPT);
    COMPARE(b->flags & TT_BLOCK_SEALED, a->flags & TT_BLOCK_SEALED);
    COMPARE(a->offset, b->offset);
    return 0;
}

static bool same_thread(const struct tt_entry *a, const struct tt_entry *b) {
    return a->kind == TT_ENTRY_EVENTS && b->kind == TT_ENTRY_EVENTS && a->owner == b->owner &&
           a->thread == b->thread;
}

static bool same_ring(const struct tt_entry *a, const struct tt_entry *b) {
    return same_thread(a, b) && a->ring == b->ring;
}

static void drop_stale_and_repeated(struct tt_blocks *blocks) {
    struct tt_entry previous = {.kind = TT_ENTRY_HOLE_START}, *to = blocks->entries.items;
    for (size_t i = 0; i < blocks->entries.count; i++) {
        struct tt_entry entry = blocks->entries.items[i];
        bool is_wanted = true;
        if (entry.kind == TT_ENTRY_EVENTS) {
            struct tt_owner *owner = blocks->owners.items[entry.owner];
            owner->threads_seen += !same_thread(&previous, &entry);
            is_wanted = !(same_ring(&previous, &entry) && previous.sequence == entry.sequence) &&
                        (int32_t)(entry.resets - owner->resets) >= 0;
        }
        if (is_wanted)
            *to++ = entry;
        previous = entry;
    }
    blocks->entries.count = to - blocks->entries.items;
}

/* Replays the thread's choice: the longest so far, and the earlier of two equal ones. */
static int add_kept(struct tt_lane *lane, const uint32_t *words) {
    struct tt_span_of_ticks span = {tt_get_wide(words), tt_get_wide(words + 2)};
    if (!tt_array_push(&lane->kept))
        return -ENOMEM;
    struct tt_span_of_ticks *kept = lane->kept.items;
    size_t place = lane->kept.count - 1, limit = words[4] < TT_MAX_KEEP ? words[4] : TT_MAX_KEEP;
    for (; place && kept[place - 1].to - kept[place - 1].from < span.to - span.from; place--)
        kept[place] = kept[place - 1];
    kept[place] = span;
    lane->kept.count = lane->kept.count < limit ? lane->kept.count : limit;
    return 0;
}

static int find_kept(struct indexer *indexer, struct tt_lane *lane, const struct tt_entry *first,
                     const struct tt_entry *end) {
    const struct tt_block *block = &indexer->block;
    bool has_kept = false;
    int status = 0;
    for (const struct tt_entry *entry = first; entry < end; entry++)
        has_kept |= entry->flags & TT_BLOCK_KEPT;
    for (const struct tt_entry *entry = first; has_kept && entry < end && !status; entry++) {
        status = tt_blocks_fetch(indexer->blocks, entry, &indexer->block);
        for (uint32_t at = 0, words; !status && at < block->used && (words = tt_tag_words(block->words[at]));
             at += words)
            if (block->words[at] & TT_TAG_RECORD && tt_tag_number(block->words[at]) == TT_RECORD_KEEP &&
                words >= 6 && words <= block->used - at)
                status = add_kept(lane, block->words + at + 1);
    }
    return status;
}

static enum tt_gap gap_between(const struct tt_blocks *blocks, const struct tt_entry *previous,
                               const struct tt_entry *entry) {
    if (entry->flags & TT_BLOCK_FIRST)
        return previous ? TT_GAP_RESET : TT_GAP_NONE;
    if (previous && previous->sequence + 1 == entry->sequence && previous->flags & TT_BLOCK_SEALED)
        return TT_GAP_NONE;
    return blocks->is_damaged ? TT_GAP_DAMAGED : TT_GAP_OVERWRITTEN;
}

static void take_facts(struct indexer *indexer, struct thread_scan *scan,
                       const struct tt_block_facts *facts) {
    const struct tt_block *block = &indexer->block;
    scan->lane->tid = block->tid;
    if (facts->name && (!scan->name[0] || !tt_is_earlier(block->opened, scan->named_at))) {
        size_t length = facts->name_length < TT_MAX_THREAD_NAME ? facts->name_length : TT_MAX_THREAD_NAME;
        *(char *)mempcpy(scan->name, facts->name, length) = '\0';
        scan->named_at = block->opened;
    }
    double rate = scan->lane->owner->process->clock.ticks_per_second;
    double step_back_ns = (double)facts->longest_step_back * (rate > 0 ? 1e9 / rate : 1);
    if (step_back_ns > indexer->longest_step_back_ns)
        indexer->longest_step_back_ns = step_back_ns;
    indexer->damaged_blocks += facts->is_damaged;
}

static void take_items(const struct indexer *indexer, struct thread_scan *scan, struct tt_entry *entry,
                       bool is_sorted) {
    struct tt_lane *lane = scan->lane;
    const struct tt_item *items = indexer->items;
    uint32_t count = entry->item_count, shown = 0;
    /* In the usual block only the two ends need a look. */
    bool is_plain = is_sorted && !(entry->flags & TT_BLOCK_KEPT) && count > 1;
    entry->first_key = items[0].key;
    for (uint32_t i = 0; i < count; i += is_plain ? count - 1 : 1) {
        uint64_t key = items[i].key;
        entry->first_key = tt_is_earlier(key, entry->first_key) ? key : entry->first_key;
        if (items[i].flags & TT_ITEM_HIDDEN)
            continue;
        bool is_first = !scan->event_count && !shown++;
        lane->first_ticks = is_first || tt_is_earlier(key, lane->first_ticks) ? key : lane->first_ticks;
        lane->last_ticks = is_first || tt_is_earlier(lane->last_ticks, key) ? key : lane->last_ticks;
        scan->has_kept |= items[i].flags & TT_ITEM_KEPT;
    }
    for (uint32_t i = shown = is_plain ? count : 0; i < count; i++)
        shown += !(items[i].flags & TT_ITEM_HIDDEN);
    scan->event_count += shown;
}

/* The hole before a ring's first block reaches back to when the ring was started. */
static int open_first_hole(struct indexer *indexer, struct tt_lane *lane,
                           const struct tt_block_facts *facts) {
    struct tt_entry *start = facts->has_ring_start ? tt_array_push(&indexer->hole_starts) : NULL;
    if (start)
        *start = (struct tt_entry){
            .kind = TT_ENTRY_HOLE_START, .lane = lane, .first_key = facts->ring_start, .item_count = 1};
    else
        lane->holes_at_start++;
    return facts->has_ring_start && !start ? -ENOMEM : 0;
}

static int scan_ring(struct indexer *indexer, struct thread_scan *scan, struct tt_entry *first,
                     const struct tt_entry *end) {
    struct tt_blocks *blocks = indexer->blocks;
    struct tt_entry *last_with_events = NULL;
    struct tt_ring_position position = {0};
    enum tt_gap gap = TT_GAP_NONE;
    for (struct tt_entry *entry = first; entry < end; entry++) {
        int status = tt_blocks_fetch(blocks, entry, &indexer->block);
        if (status)
            return status;
        gap = gap ? gap : gap_between(blocks, entry > first ? entry - 1 : NULL, entry);
        position.latest = entry == first ? indexer->block.opened : position.latest;
        entry->lane = scan->lane;
        entry->gap_before = gap;
        entry->position = position;
        struct tt_block_facts facts;
        entry->item_count = tt_blocks_decode(&indexer->block, entry, &position, indexer->items, &facts);
        take_facts(indexer, scan, &facts);
        if (entry->item_count) {
            take_items(indexer, scan, entry, !facts.is_unsorted);
            if (gap && last_with_events)
                last_with_events->opens_hole = true;
            else if (gap && open_first_hole(indexer, scan->lane, &facts))
                return -ENOMEM;
            bool follows_kept = last_with_events && last_with_events->flags & TT_BLOCK_KEPT;
            if ((gap == TT_GAP_OVERWRITTEN || follows_kept) && !(entry->flags & TT_BLOCK_KEPT)) {
                indexer->holes_inside += last_with_events && !follows_kept;
                if (!scan->has_wrapped || tt_is_earlier(scan->history_ticks, entry->first_key))
                    scan->history_ticks = entry->first_key;
                scan->has_wrapped = true;
            }
            last_with_events = entry;
            gap = TT_GAP_NONE;
        }
        gap = facts.is_damaged ? TT_GAP_DAMAGED : gap;
        if (blocks->trace->progress && (entry - blocks->entries.items) % 256 == 0)
            blocks->trace->progress(blocks->trace->progress_context, "indexing",
                                    entry - blocks->entries.items, blocks->entries.count);
    }
    return 0;
}

static int add_thread(struct indexer *indexer, const struct thread_scan *scan) {
    struct tt_trace *trace = indexer->blocks->trace;
    struct tt_lane *lane = scan->lane;
    struct tt_process *process = lane->owner->process;
    struct tt_thread *thread = lane->thread = tt_trace_add_thread(trace, process);
    const char *name = tt_trace_string(trace, scan->name, strlen(scan->name));
    if (!thread || !name)
        return -ENOMEM;
    thread->name = name;
    thread->tid = lane->tid;
    thread->has_wrapped = scan->has_wrapped;
    thread->history_ticks = scan->history_ticks;
    if (!process->has_events || tt_is_earlier(lane->first_ticks, process->first_ticks))
        process->first_ticks = lane->first_ticks;
    process->has_events = true;
    trace->event_count += scan->event_count;
    indexer->wrapped_threads += scan->has_wrapped;
    indexer->keeping_threads += scan->has_kept;
    return 0;
}

static int scan_thread(struct indexer *indexer, struct tt_entry *first, const struct tt_entry *end) {
    struct tt_blocks *blocks = indexer->blocks;
    struct tt_lane *lane =
        tt_array_reserve(&blocks->lanes, blocks->lanes.count + 1) ? calloc(1, sizeof *lane) : NULL;
    if (!lane)
        return tt_error_no_memory();
    blocks->lanes.items[blocks->lanes.count++] = lane;
    lane->owner = blocks->owners.items[first->owner];
    struct thread_scan scan = {.lane = lane};
    int status = find_kept(indexer, lane, first, end);
    for (struct tt_entry *ring = first, *ring_end; ring < end && !status; ring = ring_end) {
        for (ring_end = ring + 1; ring_end < end && same_ring(ring, ring_end);)
            ring_end++;
        status = scan_ring(indexer, &scan, ring, ring_end);
    }
    return status || !scan.event_count ? status : add_thread(indexer, &scan);
}

static int add_notes(const struct indexer *indexer) {
    struct tt_trace *trace = indexer->blocks->trace;
    char text[TT_NUMBER_ROOM];
    int status = 0;
    if (indexer->wrapped_threads)
        status = tt_trace_note(trace, TT_NOTE_LOSS,
                               "older events of %zu thread%s were overwritten; raise TIMETRACE_RING or use "
                               "`timetrace run --stream` to keep more",
                               indexer->wrapped_threads, indexer->wrapped_threads == 1 ? "" : "s");
    if (!status && indexer->holes_inside)
        status = tt_trace_note(
            trace, TT_NOTE_LOSS,
            "events were overwritten before they could be copied in %zu place%s, each marked as a gap",
            indexer->holes_inside, indexer->holes_inside == 1 ? "" : "s");
    if (!status && indexer->keeping_threads)
        status = tt_trace_note(
            trace, TT_NOTE_INFO,
            "slow intervals were kept from before the rings wrapped; statistics leave them out");
    if (!status && indexer->damaged_blocks)
        status = tt_trace_note(trace, TT_NOTE_DAMAGE, "%s: the rest of %zu damaged block%s is left out",
                               indexer->blocks->name, indexer->damaged_blocks,
                               indexer->damaged_blocks == 1 ? "" : "s");
    if (!status && indexer->longest_step_back_ns > 0)
        status = tt_trace_note(trace, TT_NOTE_INFO,
                               "the clock stepped back by up to %s (a suspend, a migration, or cores out of "
                               "step); each thread's order is kept",
                               tt_duration_text(text, indexer->longest_step_back_ns));
    return status;
}

static int compare_lanes(const void *left, const void *right) {
    const struct tt_lane *a = *(struct tt_lane *const *)left, *b = *(struct tt_lane *const *)right;
    COMPARE(a->owner->info.pid, b->owner->info.pid);
    COMPARE(a->tid, b->tid);
    return 0;
}

static int index_threads(struct indexer *indexer) {
    struct tt_blocks *blocks = indexer->blocks;
    struct tt_entry *end = blocks->entries.items + blocks->entries.count;
    for (struct tt_entry *first = blocks->entries.items, *next; first < end && first->kind == TT_ENTRY_EVENTS;
         first = next) {
        for (next = first + 1; next < end && same_thread(first, next);)
            next++;
        int status = scan_thread(indexer, first, next);
        if (status)
            return status;
    }
    for (size_t i = 0; i < indexer->hole_starts.count; i++) {
        struct tt_entry *entry = tt_array_push(&blocks->entries);
        if (!entry)
            return -ENOMEM;
        *entry = indexer->hole_starts.items[i];
    }
    if (blocks->lanes.count)
        qsort(blocks->lanes.items, blocks->lanes.count, sizeof(struct tt_lane *), compare_lanes);
    return add_notes(indexer);
}

int tt_blocks_index(struct tt_blocks *blocks) {
    if (!blocks->entries.count)
        return tt_blocks_describe_owners(blocks);
    qsort(blocks->entries.items, blocks->entries.count, sizeof *blocks->entries.items, compare_entries);
    drop_stale_and_repeated(blocks);
    struct indexer *indexer = calloc(1, sizeof *indexer);
    if (!indexer)
        return tt_error_no_memory();
    indexer->blocks = blocks;
    int status = tt_blocks_describe_owners(blocks);
    status = status ? status : index_threads(indexer);
    free(indexer->hole_starts.items);
    free(indexer);
    return status;
}
