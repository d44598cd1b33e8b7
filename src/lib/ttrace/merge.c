#include "ttrace/merge.h"

#include <stdlib.h>

#include "base/assert.h"
#include "base/error.h"
#include "base/heap.h"
#include "read/muted.h"
#include "ttrace/ahead.h"
#include "ttrace/sampled.h"
#include "ttrace/switches.h"
#include "ttrace/tournament.h"

struct run {
    const struct tt_entry *entry;
    const struct tt_merged_thread *thread; /* NULL for switches and samples */
    const struct tt_item *next, *end;
    const struct tt_item *plain_end; /* the items from `next` to here need no special care */
    struct tt_block *block;          /* only as long as it needs to be */
    struct tt_item items[];
};

struct merge {
    struct tt_feed feed;
    struct tt_tournament runs;
    tt_time next_due; /* when the next entry of the schedule starts */
    struct tt_event_maker maker;

    TT_ARRAY(struct tt_heap_entry) schedule; /* entries, by when they start */
    size_t started;                          /* of the schedule */
    size_t entries_scheduled;                /* of the index, in this schedule and earlier ones */
    struct run *spent_run;                   /* the last event may still point into it */

    /* Only for a trace with function hooks. */
    struct tt_calls calls;
    const struct run *last_run; /* that gave an event */
};

static int compare_items(const void *left, const void *right) {
    const struct tt_item *a = left, *b = right;
    return a->key != b->key ? (tt_is_earlier(a->key, b->key) ? -1 : 1) : a->at - b->at;
}

static int compare_starts(const void *left, const void *right) {
    return tt_heap_is_before(left, right) ? -1 : tt_heap_is_before(right, left);
}

/* The keys of switches and samples are times already. */
static inline tt_time time_of_key(const struct tt_entry *entry, uint64_t key) {
    return entry->thread ? tt_process_time(entry->thread->described->process, key) : (tt_time)key;
}

/* Gives NULL for a block with nothing to merge. */
static int load_run(struct merge *merge, const struct tt_entry *entry, struct run **result) {
    size_t most_items = entry->place.used / 2;
    struct run *run =
        malloc(sizeof *run + most_items * sizeof *run->items + tt_block_size(entry->place.used));
    *result = NULL;
    if (!run)
        return tt_error_no_memory();
    struct tt_block *block = (struct tt_block *)(run->items + most_items);
    struct tt_ring_position position = entry->position;
    struct tt_block_facts facts = {.is_unsorted = true};
    int status = tt_entry_fetch_raised(entry, entry->thread, block);
    uint32_t count = status          ? 0
                     : entry->thread ? tt_decode_block(block, entry, &position, run->items, &facts, false)
                     : entry->kind == TT_ENTRY_SAMPLES
                         ? tt_sampled_decode(merge->maker.index, block, run->items)
                         : tt_switches_decode(merge->maker.index, block, run->items);
    if (count <= entry->items_skipped) {
        free(run);
        return status;
    }
    struct tt_item *first = run->items + entry->items_skipped;
    if (facts.is_unsorted)
        qsort(first, count - entry->items_skipped, sizeof *first, compare_items);
    *run = (struct run){entry, entry->thread ? &merge->maker.threads.items[entry->thread->place] : NULL,
                        first, run->items + count,
                        first, block};
    *result = run;
    return 0;
}

/* When switches and samples start depends on where their threads lie in time, which the index does not know.
 */
static int schedule_entry(struct merge *merge, size_t place) {
    const struct tt_entry *entry = &merge->maker.index->entries.items[place];
    bool has_items = entry->item_count && entry->thread->thread;
    uint64_t first_key = entry->first_key;
    if (entry->kind == TT_ENTRY_SWITCHES || entry->kind == TT_ENTRY_SAMPLES) {
        struct run *run;
        int status = load_run(merge, entry, &run);
        if (!run)
            return status;
        has_items = true;
        first_key = run->items[0].key;
        free(run);
    }
    if (has_items)
        merge->schedule.items[merge->schedule.count++] =
            (struct tt_heap_entry){time_of_key(entry, first_key), .order = place};
    return 0;
}

static int schedule_new_entries(struct tt_feed *feed) {
    struct merge *merge = (struct merge *)feed;
    size_t forgotten = merge->maker.index->entries_forgotten,
           count = forgotten + merge->maker.index->entries_ready;
    /* Runs point into the entries and the threads, which may have moved. */
    TT_ASSERT(!merge->runs.count && merge->started == merge->schedule.count);
    merge->schedule.count = merge->started = 0;
    if (tt_event_maker_update(&merge->maker) ||
        !tt_array_reserve(&merge->schedule, count - merge->entries_scheduled + 1))
        return -ENOMEM;
    int status = 0;
    while (!status && merge->entries_scheduled < count)
        status = schedule_entry(merge, merge->entries_scheduled++ - forgotten);
    qsort(merge->schedule.items, merge->schedule.count, sizeof *merge->schedule.items, compare_starts);
    return status;
}

static bool is_run_due(const struct merge *merge) {
    if (merge->started == merge->schedule.count)
        return false;
    const struct tt_heap_entry *next = &merge->schedule.items[merge->started];
    return !merge->runs.count ||
           tt_contestant_wins((struct tt_contestant){next->time, (uint64_t)next->order << 32},
                              merge->runs.tree[1]);
}

__attribute__((noinline)) static int load_due_runs(struct merge *merge) {
    while (is_run_due(merge)) {
        struct tt_heap_entry due = merge->schedule.items[merge->started++];
        const struct tt_entry *entry = &merge->maker.index->entries.items[due.order];
        if (entry->kind == TT_ENTRY_HOLE_START) {
            merge->maker.threads.items[entry->thread->place].open_holes++;
            continue;
        }
        struct run *run;
        int status = load_run(merge, entry, &run);
        if (run && (status = tt_tournament_add(&merge->runs, due.time, (uint32_t)due.order, run)))
            free(run);
        if (status)
            return status;
    }
    merge->next_due =
        merge->started < merge->schedule.count ? merge->schedule.items[merge->started].time : INT64_MAX;
    return 0;
}

static void find_plain_end(struct run *run) {
    const struct tt_item *item = run->next;
    while (run->thread && item + 1 < run->end && item->flags & TT_ITEM_PLAIN)
        item++;
    run->plain_end = item;
}

__attribute__((noinline)) static int next_of_any_kind(struct merge *merge, struct tt_event *event) {
    for (;;) {
        int status = is_run_due(merge) ? load_due_runs(merge) : 0;
        if (status || !merge->runs.count)
            return status;
        struct run *run = tt_tournament_winner(&merge->runs);
        const struct tt_item *item = run->next++;
        merge->last_run = run;
        bool is_last = run->next == run->end;
        status = tt_event_make(&merge->maker, run->entry, run->block, item, is_last, merge->runs.tree[1].time,
                               event);
        if (is_last) {
            free(merge->spent_run);
            merge->spent_run = run;
            tt_tournament_remove_winner(&merge->runs);
        } else {
            if (run->next > run->plain_end)
                find_plain_end(run);
            tt_tournament_retime_winner(&merge->runs, time_of_key(run->entry, run->next->key));
        }
        if (status)
            return status;
    }
}

__attribute__((noinline)) static int settle_runs(struct merge *merge, tt_time time) {
    tt_tournament_retime_winner(&merge->runs, time);
    /* With many threads the next run has left the cache. It is fetched while the caller is busy. */
    const struct run *run = tt_tournament_winner(&merge->runs);
    __builtin_prefetch(run->next + 2);
    __builtin_prefetch(run->block->words + run->next->at + 2);
    __builtin_prefetch(run->thread);
    return 1;
}

/* A short cut for nearly every event: one in the middle of its block, with nothing special about it. */
static int next(struct tt_feed *feed, struct tt_event *event) {
    struct merge *merge = (struct merge *)feed;
    struct tt_contestant *tree = merge->runs.tree;
    if (!merge->runs.count || tree[1].time >= merge->next_due)
        return next_of_any_kind(merge, event);
    struct run *run = tt_tournament_winner(&merge->runs);
    const struct tt_item *item = run->next;
    const struct tt_merged_thread *thread = run->thread;
    if (item >= run->plain_end || thread->gap | thread->open_holes)
        return next_of_any_kind(merge, event);
    const uint32_t *words = run->block->words + item->at;
    const struct tt_site *site = tt_plain_site(&merge->maker, thread->described, words[0]);
    if (!site)
        return next_of_any_kind(merge, event);
    event->time = tree[1].time;
    event->site = site;
    event->thread = thread->thread;
    event->kind = site->kind;
    event->gap = event->flags = 0;
    tt_event_take_words(event, words);
    event->overhead = 0;
    event->counts = NULL;
    run->next = item + 1;
    tt_time next_time = tt_process_time(thread->described->process, item[1].key);
    if (merge->runs.size > 1)
        return settle_runs(merge, next_time);
    tree[1].time = next_time;
    return 1;
}

static struct tt_hook_event look_ahead(const struct merge *merge) {
    const struct run *run = merge->last_run;
    if (run->next == run->end)
        return tt_ahead_in_next_block(&merge->maker, run->entry);
    if (run->next->gap || run->next->flags & TT_ITEM_HIDDEN)
        return (struct tt_hook_event){0};
    return tt_ahead_in_block(&merge->maker, run->entry, run->block->words + run->next->at);
}

static int next_with_calls(struct tt_feed *feed, struct tt_event *event) {
    struct merge *merge = (struct merge *)feed;
    for (;;) {
        int got;
        if (tt_calls_are_waiting(&merge->calls)) {
            if ((got = tt_calls_give(&merge->calls, event)))
                return got;
            continue;
        }
        merge->last_run = merge->runs.count ? tt_tournament_winner(&merge->runs) : NULL;
        if ((got = next(feed, event)) <= 0 || tt_event_is_layer(event) || event->site->is_turn)
            return got;
        if ((got = tt_calls_take(&merge->calls, event)) > 0) {
            struct tt_hook_event ahead = look_ahead(merge);
            return ahead.site && tt_calls_foresee(&merge->calls, event->thread, ahead) ? -ENOMEM : 1;
        }
        if (got)
            return got;
    }
}

/* A trace without hooks pays nothing for the repair of their stacks. */
static int resume(struct tt_feed *feed) {
    struct merge *merge = (struct merge *)feed;
    const struct tt_descriptions *descriptions = &merge->maker.index->descriptions;
    for (size_t i = 0; i < descriptions->processes.count; i++)
        if (descriptions->processes.items[i]->functions.sites.count)
            feed->next = next_with_calls;
    return schedule_new_entries(feed);
}

static void close_merge(struct tt_feed *feed) {
    struct merge *merge = (struct merge *)feed;
    tt_tournament_free(&merge->runs);
    tt_event_maker_free(&merge->maker);
    tt_calls_free(&merge->calls);
    free(merge->schedule.items);
    free(merge->spent_run);
    free(merge);
}

int tt_merge_open(const struct tt_index *index, const struct tt_built_in_sites *sites,
                  struct tt_feed **feed) {
    struct merge *merge = calloc(1, sizeof *merge);
    if (!merge)
        return tt_error_no_memory();
    merge->feed = (struct tt_feed){next, resume, close_merge};
    merge->maker.index = index;
    merge->maker.sites = *sites;
    merge->calls.trace = index->descriptions.trace;
    int status = tt_muted_note(index->descriptions.trace);
    status = status ? status : resume(&merge->feed);
    if (status)
        close_merge(&merge->feed);
    else
        *feed = &merge->feed;
    return status;
}
