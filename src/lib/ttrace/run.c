#include "ttrace/run.h"

#include <stdlib.h>

#include "base/error.h"
#include "ttrace/sampled.h"
#include "ttrace/switches.h"

/* Capacities are rounded up to this, so that a spare run usually fits the next block. */
enum { CAPACITY_STEP = 32 };

static uint32_t most_items(const struct tt_entry *entry) {
    return entry->kind == TT_ENTRY_EVENTS ? entry->item_count : entry->place.used / 2;
}

struct tt_run *tt_run_create(struct tt_run **spares, const struct tt_entry *entry) {
    uint32_t capacity = (most_items(entry) + CAPACITY_STEP - 1) / CAPACITY_STEP * CAPACITY_STEP;
    struct tt_run *run = *spares;
    *spares = run ? run->next_spare : NULL;
    if (!run || run->capacity < capacity) {
        free(run);
        run = malloc(sizeof *run + capacity * (sizeof *run->events + sizeof *run->next_item));
        if (!run) {
            (void)tt_error_no_memory();
            return NULL;
        }
        run->capacity = capacity;
    }
    run->next = run->streak_end = run->end = run->events;
    run->entry = entry;
    run->is_fetched = false;
    return run;
}

void tt_run_retire(struct tt_run **spares, struct tt_run *run) {
    run->next_spare = *spares;
    *spares = run;
}

void tt_runs_free(struct tt_run *spares) {
    for (struct tt_run *next; spares; spares = next) {
        next = spares->next_spare;
        free(spares);
    }
}

static void fetch_row_from(struct tt_run *const *runs, size_t count) {
    const struct tt_store *store = runs[0]->entry->store;
    struct tt_run *row[TT_LONGEST_ROW];
    struct tt_block_fetch fetches[TT_LONGEST_ROW];
    size_t length = 0;
    for (size_t i = 0; i < count && length < TT_LONGEST_ROW; i++) {
        const struct tt_entry *entry = runs[i]->entry;
        if (entry->store == store &&
            entry->place.offset == runs[0]->entry->place.offset + length * TT_BLOCK_SIZE) {
            fetches[length] = (struct tt_block_fetch){&entry->place, &runs[i]->block};
            row[length++] = runs[i];
        }
    }
    bool is_fetched = length > 1 && store->fetch_row(store, fetches, length);
    for (size_t i = 0; i < length; i++)
        row[i]->is_fetched = is_fetched;
}

void tt_runs_fetch_rows(struct tt_run *const *runs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct tt_store *store = runs[i]->entry->store;
        if (store && store->fetch_row && !runs[i]->is_fetched)
            fetch_row_from(runs + i, count - i);
    }
}

static int compare_items(const void *left, const void *right) {
    const struct tt_item *a = left, *b = right;
    return a->key != b->key ? (tt_is_earlier(a->key, b->key) ? -1 : 1) : a->at - b->at;
}

/* Returns how many there are from items[entry->items_skipped] on. */
static uint32_t find_items(const struct tt_run *run, const struct tt_index *index, struct tt_item *items) {
    const struct tt_entry *entry = run->entry;
    struct tt_ring_position position = entry->position;
    struct tt_block_facts facts = {.is_unsorted = true};
    uint32_t count = entry->thread ? tt_decode_block(&run->block, entry, &position, items, &facts)
                     : entry->kind == TT_ENTRY_SAMPLES ? tt_sampled_decode(index, &run->block, items)
                                                       : tt_switches_decode(index, &run->block, items);
    count = count > entry->items_skipped ? count - entry->items_skipped : 0;
    if (facts.is_unsorted)
        qsort(items + entry->items_skipped, count, sizeof *items, compare_items);
    /* There are more than the survey saw only if the file has changed since. */
    return count < most_items(entry) ? count : most_items(entry);
}

/* Returns where they end. */
static const struct tt_item *add_plain_events(struct tt_run *run, const struct tt_event_maker *maker,
                                              const struct tt_item *item, const struct tt_item *end) {
    const struct tt_described_process *described = run->entry->thread->described;
    const struct tt_thread *thread = run->entry->thread->thread;
    const struct tt_process *process = described->process;
    struct tt_streak_event *restrict event = run->events + (run->end - run->events);
    for (; item < end && item->flags & TT_ITEM_PLAIN; item++) {
        const uint32_t *words = run->block.words + item->at;
        const struct tt_site *site = tt_plain_site(maker, described, words[0]);
        if (!site)
            break;
        *event++ = (struct tt_streak_event){tt_process_time(process, item->key), site, thread, words};
    }
    bool follows_first = run->end == run->events + 1;
    run->end = event;
    run->streak_end = follows_first ? event : run->streak_end;
    return item;
}

int tt_run_load(struct tt_run *run, const struct tt_event_maker *maker,
                struct tt_item scratch[TT_MOST_ITEMS]) {
    const struct tt_entry *entry = run->entry;
    if (entry->kind == TT_ENTRY_HOLE_START)
        return 0;
    int status = run->is_fetched ? 0 : tt_entry_fetch(entry, &run->block);
    if (status)
        return status;
    tt_thread_raise_block(entry->thread, &run->block);
    const struct tt_item *item = scratch + entry->items_skipped;
    const struct tt_item *end = item + find_items(run, maker->index, scratch);
    struct tt_item *special = (struct tt_item *)(run->events + run->capacity);
    run->next_item = special;
    run->thread = entry->thread ? &maker->threads.items[entry->thread->place] : NULL;
    for (; item < end; item++) {
        if (item->flags & TT_ITEM_PLAIN)
            item = add_plain_events(run, maker, item, end - 1);
        run->events[run->end++ - run->events] =
            (struct tt_streak_event){tt_entry_time(entry, item->key), .words = run->block.words + item->at};
        *special++ = *item;
    }
    return 0;
}
