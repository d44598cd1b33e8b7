/* Merges blocks by time. Each is a sorted run that is loaded when its first event is due and freed after its
 * last, so memory follows the number of threads that are active together. */
#include <stdlib.h>

#include "base/error.h"
#include "ttrace/blocks.h"
#include "ttrace/switches.h"

struct run {
    const struct tt_entry *entry;
    const struct tt_lane *lane;
    const struct tt_item *next, *end;
    const struct tt_item *plain_end; /* the items from `next` to here need no special care */
    struct tt_block *block;          /* only as long as it needs to be */
    struct tt_item items[];
};

static int compare_items(const void *left, const void *right) {
    const struct tt_item *a = left, *b = right;
    return a->key != b->key ? (tt_is_earlier(a->key, b->key) ? -1 : 1) : a->at - b->at;
}

static int compare_starts(const void *left, const void *right) {
    return tt_heap_is_before(left, right) ? -1 : tt_heap_is_before(right, left);
}

/* The keys of context switches are times already. */
static inline tt_time time_of_key(const struct tt_entry *entry, uint64_t key) {
    return entry->lane ? tt_process_time(entry->lane->owner->process, key) : (tt_time)key;
}

static int load_run(struct tt_blocks *blocks, const struct tt_entry *entry, struct run **result) {
    /* No item is shorter than two words. */
    size_t most_items = entry->used / 2, block_size = TT_BLOCK_HEADER_SIZE + entry->used * sizeof(uint32_t);
    struct run *run = malloc(sizeof *run + most_items * sizeof *run->items + block_size);
    *result = NULL;
    if (!run)
        return tt_error_no_memory();
    struct tt_block *block = (struct tt_block *)(run->items + most_items);
    struct tt_ring_position position = entry->position;
    struct tt_block_facts facts = {.is_unsorted = true};
    int status = tt_blocks_fetch(blocks, entry, block);
    uint32_t count = status        ? 0
                     : entry->lane ? tt_blocks_decode(block, entry, &position, run->items, &facts)
                                   : tt_switches_decode(blocks, block, run->items);
    if (!count) {
        free(run);
        return status;
    }
    if (facts.is_unsorted)
        qsort(run->items, count, sizeof *run->items, compare_items);
    *run = (struct run){entry, entry->lane, run->items, run->items + count, run->items, block};
    *result = run;
    return 0;
}

void tt_blocks_stop(struct tt_blocks *blocks) {
    tt_tournament_free(&blocks->runs);
    free(blocks->spent_run);
    blocks->spent_run = NULL;
    blocks->scheduled = 0;
    for (size_t i = 0; i < blocks->lanes.count; i++) {
        struct tt_lane *lane = blocks->lanes.items[i];
        free(lane->totals);
        lane->totals = NULL;
        lane->open_holes = lane->holes_at_start;
        lane->gap = TT_GAP_NONE;
    }
}

static const struct tt_site *add_site(struct tt_blocks *blocks, enum tt_event_kind kind, const char *name,
                                      const char *message) {
    return tt_trace_add_site(blocks->trace, kind, name, strlen(name),
                             tt_message_compile(message, strlen(message), 0));
}

static int make_schedule(struct tt_blocks *blocks) {
    static const char unknown[] = "(a call site that the file does not describe)";
    if (!(blocks->unknown_site = add_site(blocks, TT_EVENT_POINT, unknown, unknown)) ||
        !(blocks->off_cpu_sites[0] = add_site(blocks, TT_EVENT_OFF_CPU, "blocked", "blocked")) ||
        !(blocks->off_cpu_sites[1] = add_site(blocks, TT_EVENT_OFF_CPU, "preempted", "preempted")) ||
        !tt_array_reserve(&blocks->schedule, blocks->entries.count + 1))
        return -ENOMEM;
    for (size_t i = 0; i < blocks->entries.count; i++) {
        struct tt_entry *entry = &blocks->entries.items[i];
        if (entry->kind == TT_ENTRY_SWITCHES) {
            struct run *run;
            int status = load_run(blocks, entry, &run);
            if (status)
                return status;
            entry->item_count = run ? run->end - run->items : 0;
            entry->first_key = run ? run->items[0].key : 0;
            free(run);
        }
        if (entry->item_count && (!entry->lane || entry->lane->thread))
            blocks->schedule.items[blocks->schedule.count++] =
                (struct tt_heap_entry){time_of_key(entry, entry->first_key), i, entry};
    }
    qsort(blocks->schedule.items, blocks->schedule.count, sizeof *blocks->schedule.items, compare_starts);
    return (blocks->end_site = add_site(blocks, TT_EVENT_END, "end", "")) ? 0 : -ENOMEM;
}

int tt_blocks_start(struct tt_source *source) {
    struct tt_blocks *blocks = (struct tt_blocks *)source;
    tt_blocks_stop(blocks);
    return blocks->end_site ? 0 : make_schedule(blocks);
}

static bool is_run_due(const struct tt_blocks *blocks) {
    if (blocks->scheduled == blocks->schedule.count)
        return false;
    const struct tt_heap_entry *next = &blocks->schedule.items[blocks->scheduled];
    return !blocks->runs.count ||
           tt_contestant_wins((struct tt_contestant){next->time, (uint64_t)next->order << 32},
                              blocks->runs.tree[1]);
}

__attribute__((noinline)) static int load_due_runs(struct tt_blocks *blocks) {
    while (is_run_due(blocks)) {
        struct tt_heap_entry due = blocks->schedule.items[blocks->scheduled++];
        const struct tt_entry *entry = due.item;
        if (entry->kind == TT_ENTRY_HOLE_START) {
            entry->lane->open_holes++;
            continue;
        }
        struct run *run;
        int status = load_run(blocks, entry, &run);
        if (status ||
            (run && (status = tt_tournament_add(&blocks->runs, due.time, (uint32_t)due.order, run)))) {
            free(run);
            return status;
        }
    }
    blocks->next_due = blocks->scheduled < blocks->schedule.count
                           ? blocks->schedule.items[blocks->scheduled].time
                           : INT64_MAX;
    return 0;
}

/* A known site with arguments of a fixed size, or NULL. */
static inline const struct tt_site *find_plain_site(const struct tt_blocks *blocks,
                                                    const struct tt_owner *owner, uint32_t tag) {
    uint32_t number = tt_tag_number(tag), place = number - TT_FIRST_SITE;
    if (place >= owner->sites.count)
        return number == TT_END_SITE ? blocks->end_site : NULL;
    const struct tt_numbered_site *known = &owner->sites.items[place];
    return known->number == number && known->least_words <= tt_tag_words(tag) ? known->site : NULL;
}

__attribute__((noinline)) static int find_rare_site(struct tt_blocks *blocks, const struct tt_owner *owner,
                                                    uint32_t tag, struct tt_event *event) {
    const struct tt_numbered_site *found = tt_owner_find_site(owner, tt_tag_number(tag));
    const struct tt_message *message = found ? found->site->message : NULL;
    bool is_line = message && tt_message_is_verbatim(message);
    if (message && tt_message_accepts(is_line ? TT_TYPE_STRING : tt_message_types(message), event->arguments,
                                      event->arguments_size)) {
        event->site = found->site;
        if (is_line) {
            event->arguments_size = (event->arguments[0] | event->arguments[1] << 8) & TT_STRING_LENGTH;
            event->arguments += 2;
        }
        return 0;
    }
    event->site = blocks->unknown_site;
    if (blocks->has_noted_unknown)
        return 0;
    blocks->has_noted_unknown = true;
    return tt_trace_note(blocks->trace, TT_NOTE_DAMAGE,
                         "%s: the messages of some events are missing or damaged", blocks->name);
}

static inline int fill_event(struct tt_blocks *blocks, struct tt_lane *lane, const struct tt_block *block,
                             const struct tt_item *item, struct tt_event *event) {
    const struct tt_owner *owner = lane->owner;
    const uint32_t *words = block->words + item->at;
    uint32_t tag = words[0];
    int status = 0;
    event->arguments = (const uint8_t *)(words + 2);
    event->arguments_size = (tt_tag_words(tag) - 2) * sizeof *words;
    if (!(event->site = find_plain_site(blocks, owner, tag)))
        status = find_rare_site(blocks, owner, tag, event);
    event->kind = event->site->kind;
    event->flags = item->flags & TT_ITEM_KEPT ? TT_EVENT_KEPT : 0;
    event->gap = lane->gap;
    lane->gap = lane->open_holes > 0 ? TT_GAP_OVERWRITTEN : TT_GAP_NONE;
    event->overhead = item->overhead_at
                          ? tt_time_round((double)tt_get_wide(block->words + item->overhead_at) *
                                          owner->process->time_per_tick)
                          : 0;
    event->counts = NULL;
    if (item->counts_at && !status)
        status = tt_blocks_count(blocks, lane, block->words + item->counts_at, &event->counts);
    return status ? status : 1;
}

/* Returns 1 if the item is an event to hand out, or 0 or -errno. */
static inline int take_item(struct tt_blocks *blocks, const struct run *run, const struct tt_item *item,
                            tt_time key_time, struct tt_event *event) {
    struct tt_lane *lane = run->entry->lane;
    const uint32_t *words = run->block->words + item->at;
    if (!lane)
        return tt_switches_fill_event(blocks, words, event);
    if (item->gap || lane->open_holes > 0 || item->flags & TT_ITEM_HIDDEN) {
        lane->gap = item->gap ? item->gap : TT_GAP_OVERWRITTEN;
        lane->open_holes -= !!(item->flags & TT_ITEM_ENDS_HOLE);
    }
    lane->open_holes += run->entry->opens_hole && item + 1 == run->end;
    if (item->flags & TT_ITEM_HIDDEN)
        return 0;
    if (words[0] & TT_TAG_RECORD)
        return tt_off_cpu_fill_event(blocks, lane, tt_get_wide(words + 1), tt_get_wide(words + 3), words[5],
                                     event);
    event->thread = lane->thread;
    event->time = item->ticks == item->key ? key_time : tt_process_time(lane->owner->process, item->ticks);
    return fill_event(blocks, lane, run->block, item, event);
}

static void find_plain_end(struct run *run) {
    const struct tt_item *item = run->next;
    while (run->lane && item + 1 < run->end && item->flags & TT_ITEM_PLAIN)
        item++;
    run->plain_end = item;
}

__attribute__((noinline)) static int next_of_any_kind(struct tt_blocks *blocks, struct tt_event *event) {
    for (;;) {
        int status = is_run_due(blocks) ? load_due_runs(blocks) : 0;
        if (status || !blocks->runs.count)
            return status;
        struct run *run = tt_tournament_winner(&blocks->runs);
        status = take_item(blocks, run, run->next, blocks->runs.tree[1].time, event);
        if (++run->next < run->end) {
            if (run->next > run->plain_end)
                find_plain_end(run);
            tt_tournament_retime_winner(&blocks->runs, time_of_key(run->entry, run->next->key));
        } else {
            free(blocks->spent_run);
            blocks->spent_run = run;
            tt_tournament_remove_winner(&blocks->runs);
        }
        if (status)
            return status;
    }
}

__attribute__((noinline)) static int settle_runs(struct tt_blocks *blocks, tt_time time) {
    tt_tournament_retime_winner(&blocks->runs, time);
    /* With many threads the next run has left the cache. It is fetched while the caller is busy. */
    const struct run *run = tt_tournament_winner(&blocks->runs);
    __builtin_prefetch(run->next + 2);
    __builtin_prefetch(run->block->words + run->next->at + 2);
    __builtin_prefetch(run->lane);
    return 1;
}

/* A short cut for nearly every event: one in the middle of its block, with nothing special about it. */
int tt_blocks_next(struct tt_source *source, struct tt_event *event) {
    struct tt_blocks *blocks = (struct tt_blocks *)source;
    struct tt_contestant *tree = blocks->runs.tree;
    if (!blocks->runs.count || tree[1].time >= blocks->next_due)
        return next_of_any_kind(blocks, event);
    struct run *run = tt_tournament_winner(&blocks->runs);
    const struct tt_item *item = run->next;
    const struct tt_lane *lane = run->lane;
    if (item >= run->plain_end || lane->gap | lane->open_holes)
        return next_of_any_kind(blocks, event);
    const uint32_t *words = run->block->words + item->at;
    const struct tt_site *site = find_plain_site(blocks, lane->owner, words[0]);
    if (!site)
        return next_of_any_kind(blocks, event);
    event->time = tree[1].time;
    event->site = site;
    event->thread = lane->thread;
    event->arguments = (const uint8_t *)(words + 2);
    event->arguments_size = (tt_tag_words(words[0]) - 2) * sizeof *words;
    event->kind = site->kind;
    event->gap = event->flags = 0;
    event->overhead = 0;
    event->counts = NULL;
    run->next = item + 1;
    tt_time next_time = tt_process_time(lane->owner->process, item[1].key);
    if (blocks->runs.size > 1)
        return settle_runs(blocks, next_time);
    tree[1].time = next_time;
    return 1;
}
