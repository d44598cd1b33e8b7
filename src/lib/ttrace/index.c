#include "ttrace/index.h"

#include <stdlib.h>

#include "base/error.h"
#include "ttrace/companions.h"
#include "ttrace/outside.h"
#include "ttrace/sampled.h"
#include "ttrace/settle.h"
#include "ttrace/wall_points.h"

#define COMPARE(a, b)                  \
    do {                               \
        if ((a) != (b))                \
            return (a) < (b) ? -1 : 1; \
    } while (0)

int tt_index_add_store(struct tt_index *index, struct tt_store *store, const char *name) {
    store->name = tt_trace_string(index->descriptions.trace, name, strlen(name));
    if (!store->name || !tt_array_reserve(&index->stores, index->stores.count + 1)) {
        store->close(store);
        return -ENOMEM;
    }
    index->stores.items[index->stores.count++] = store;
    index->descriptions.name = store->name;
    tt_snapshots_start_next(&index->snapshots);
    return 0;
}

void tt_index_free(struct tt_index *index) {
    for (size_t i = 0; i < index->stores.count; i++)
        index->stores.items[i]->close(index->stores.items[i]);
    for (size_t i = 0; i < index->threads.count; i++) {
        struct tt_indexed_thread *thread = index->threads.items[i];
        for (struct tt_indexed_ring *ring = thread->rings, *next; ring; ring = next) {
            next = ring->next;
            free(ring);
        }
        free(thread->kept.items);
        free(thread);
    }
    tt_descriptions_free(&index->descriptions);
    tt_snapshots_free(&index->snapshots);
    tt_map_free(&index->thread_places);
    free(index->stores.items);
    free(index->entries.items);
    free(index->abridgements.items);
    free(index->threads.items);
    free(index->threads_by_id.items);
}

static struct tt_entry *add_entry(struct tt_index *index) {
    if (index->entries.count < INT32_MAX)
        return tt_array_push(&index->entries);
    tt_error_describe("%s: it holds more than 8 TiB of events", index->descriptions.name);
    return NULL;
}

static int add_process_block(struct tt_index *index, const struct tt_block *block) {
    int process = tt_descriptions_find_owner(&index->descriptions, block);
    int status = process < 0 ? process : tt_descriptions_read(&index->descriptions, block);
    if (status)
        return status;
    const struct tt_process_info *info = &index->descriptions.processes.items[process]->info;
    return tt_snapshots_see(&index->snapshots, process, info->resets, info);
}

int tt_index_add_block(struct tt_index *index, const struct tt_block *block, uint64_t offset,
                       const struct tt_abridgement *abridgement) {
    if (block->kind == TT_BLOCK_END)
        tt_snapshots_start_next(&index->snapshots);
    if (block->kind == TT_BLOCK_PROCESS)
        return add_process_block(index, block);
    if (block->kind == TT_BLOCK_CATALOG)
        return tt_descriptions_read(&index->descriptions, block);
    bool has_events = block->kind == TT_BLOCK_EVENTS, has_samples = block->kind == TT_BLOCK_SAMPLES;
    if (!has_events && !has_samples && block->kind != TT_BLOCK_SWITCHES)
        return 0;
    int process = has_events    ? tt_descriptions_find(&index->descriptions, block->process)
                  : has_samples ? tt_descriptions_find_owner(&index->descriptions, block)
                                : 0;
    if (process < 0 || (has_events && tt_snapshots_see(&index->snapshots, process, block->resets, NULL)))
        return -ENOMEM;
    struct tt_entry *entry = add_entry(index);
    if (!entry)
        return -ENOMEM;
    *entry = (struct tt_entry){.store = index->stores.items[index->stores.count - 1],
                               .place = {offset, block->checksum, block->used},
                               .sequence = block->sequence,
                               .process = process,
                               .snapshot = index->snapshots.current,
                               .thread_number = block->thread,
                               .ring = block->ring,
                               .resets = block->resets,
                               .flags = (uint8_t)block->flags,
                               .kind = has_events    ? TT_ENTRY_EVENTS
                                       : has_samples ? TT_ENTRY_SAMPLES
                                                     : TT_ENTRY_SWITCHES};
    return abridgement ? tt_abridgements_add(&index->abridgements, abridgement, &entry->abridgement) : 0;
}

/* Of two copies of one block, one from its ring comes before one that was only kept, and then the better. */
static int compare_entries(const void *left, const void *right) {
    const struct tt_entry *a = left, *b = right;
    COMPARE(a->kind, b->kind);
    COMPARE(a->process, b->process);
    COMPARE(a->thread_number, b->thread_number);
    COMPARE(a->ring, b->ring);
    COMPARE(a->sequence, b->sequence);
    COMPARE(a->flags & TT_BLOCK_KEPT, b->flags & TT_BLOCK_KEPT);
    COMPARE(b->place.used, a->place.used);
    COMPARE(b->flags & TT_BLOCK_SEALED, a->flags & TT_BLOCK_SEALED);
    COMPARE(a->snapshot, b->snapshot);
    COMPARE(a->place.offset, b->place.offset);
    return 0;
}

static uint64_t thread_key(const struct tt_entry *entry) {
    return (uint64_t)entry->process << 32 | entry->thread_number;
}

static bool same_thread(const struct tt_entry *a, const struct tt_entry *b) {
    return a->kind == TT_ENTRY_EVENTS && b->kind == TT_ENTRY_EVENTS && thread_key(a) == thread_key(b);
}

/* Returns NULL when memory runs out. */
static struct tt_indexed_thread *find_thread(struct tt_index *index, const struct tt_entry *entry) {
    size_t known = tt_map_get(&index->thread_places, thread_key(entry)), place = index->threads.count;
    if (known)
        return index->threads.items[known - 1];
    struct tt_indexed_thread *thread = calloc(1, sizeof *thread);
    if (!thread || !tt_array_reserve(&index->threads, place + 1) ||
        tt_map_set(&index->thread_places, thread_key(entry), place + 1)) {
        free(thread);
        (void)tt_error_no_memory();
        return NULL;
    }
    thread->described = index->descriptions.processes.items[entry->process];
    thread->described->threads_seen++;
    thread->place = (uint32_t)place;
    return index->threads.items[index->threads.count++] = thread;
}

/* A thread whose blocks are all stale is still listed, since it was not lost. */
static int drop_stale(struct tt_index *index) {
    size_t count = index->entries_ready;
    for (size_t i = count; i < index->entries.count; i++) {
        const struct tt_entry *entry = &index->entries.items[i];
        bool has_events = entry->kind == TT_ENTRY_EVENTS;
        if (has_events && !find_thread(index, entry))
            return -ENOMEM;
        if (!has_events || !tt_snapshots_is_stale(&index->snapshots, entry))
            index->entries.items[count++] = *entry;
    }
    index->entries.count = count;
    return 0;
}

/* Returns where the new entries of the thread of `first` end, or NULL if `first` is past those of events. */
static struct tt_entry *end_of_thread(const struct tt_index *index, struct tt_entry *first) {
    struct tt_entry *next = first;
    while (next < index->entries.items + index->entries.count && same_thread(first, next))
        next++;
    return next == first ? NULL : next;
}

static int combine_kept(struct tt_index *index) {
    int status = 0;
    struct tt_entry *first = index->entries.items + index->entries_ready, *end;
    for (; !status && (end = end_of_thread(index, first)); first = end)
        status = tt_snapshots_combine_kept(find_thread(index, first), first, end);
    return status;
}

/* A kept copy shows only its slow intervals, so it cannot replace a shorter copy from the ring. It adds the
 * rest of the block. */
static bool repeats_events(const struct tt_entry *previous, const struct tt_entry *entry) {
    bool is_same_block = same_thread(previous, entry) && previous->ring == entry->ring &&
                         previous->sequence == entry->sequence;
    bool adds_the_rest = entry->flags & ~previous->flags & TT_BLOCK_KEPT &&
                         !(previous->flags & TT_BLOCK_SEALED) && entry->place.used >= previous->place.used;
    return is_same_block && !adds_the_rest;
}

static int drop_repeats(struct tt_index *index) {
    struct tt_entry *entries = index->entries.items;
    size_t count = index->entries_ready;
    for (size_t i = count; i < index->entries.count; i++) {
        int is_repeat =
            entries[i].kind != TT_ENTRY_EVENTS
                ? tt_snapshots_repeats_switches(&index->snapshots, &entries[i], entries, count)
                : count > index->entries_ready && repeats_events(&entries[count - 1], &entries[i]);
        if (is_repeat < 0)
            return is_repeat;
        if (!is_repeat)
            entries[count++] = entries[i];
    }
    index->entries.count = count;
    return 0;
}

static int survey_threads(struct tt_index *index, struct tt_survey *survey) {
    struct tt_entry *first = index->entries.items + index->entries_ready, *end;
    for (; (end = end_of_thread(index, first)); first = end) {
        int status = tt_survey_thread(survey, find_thread(index, first), first, end);
        if (status)
            return status;
    }
    for (size_t i = 0; i < survey->hole_starts.count; i++) {
        struct tt_entry *entry = add_entry(index);
        if (!entry)
            return -ENOMEM;
        *entry = survey->hole_starts.items[i];
    }
    return tt_survey_add_notes(survey, &index->descriptions);
}

/* The holder of a lock may have recorded nothing itself. */
static int add_mentioned_thread(struct tt_index *index, struct tt_described_process *described,
                                const struct tt_wait_thread *mention) {
    const struct tt_process *process = described->process;
    struct tt_indexed_thread *indexed =
        tt_companions_find_thread(&index->descriptions, process, mention->tid);
    if (!indexed &&
        (!(indexed = tt_outside_add_thread(index, described, mention->tid, "", process->first_ticks)) ||
         tt_companions_list_thread(&index->descriptions, indexed)))
        return -ENOMEM;
    if (!*indexed->thread->name)
        indexed->thread->name = mention->name;
    return 0;
}

static int add_mentioned_threads(struct tt_index *index) {
    int status = 0;
    for (size_t i = 0; i < index->descriptions.processes.count; i++) {
        struct tt_described_process *described = index->descriptions.processes.items[i];
        struct tt_wait_tables *waits = &described->waits;
        while (!status && described->process->has_events && waits->threads_added < waits->threads.count)
            status = add_mentioned_thread(index, described, &waits->threads.items[waits->threads_added++]);
    }
    return status;
}

int tt_index_update(struct tt_index *index) {
    size_t added = index->entries.count - index->entries_ready;
    int status = tt_snapshots_combine_losses(&index->snapshots, &index->descriptions);
    if (status || !added)
        return status ? status : tt_settle_processes(&index->descriptions);
    qsort(index->entries.items + index->entries_ready, added, sizeof *index->entries.items, compare_entries);
    if ((status = drop_stale(index)) || (status = combine_kept(index)) || (status = drop_repeats(index)) ||
        (status = tt_settle_processes(&index->descriptions)))
        return status;
    struct tt_survey *survey = calloc(1, sizeof *survey);
    if (!survey)
        return tt_error_no_memory();
    survey->trace = index->descriptions.trace;
    survey->descriptions = &index->descriptions;
    survey->entries = &index->entries;
    survey->abridgements = &index->abridgements;
    survey->first_new = index->entries_ready;
    survey->totals = &index->totals;
    status = survey_threads(index, survey);
    status = status ? status : add_mentioned_threads(index);
    status = status ? status : tt_outside_sort_threads(index);
    status = status ? status : tt_sampled_survey(index, &survey->block);
    status = status ? status
                    : tt_wall_points_settle(&index->descriptions, index->threads.items, index->threads.count);
    free(survey->hole_starts.items);
    free(survey);
    free(index->abridgements.items);
    index->abridgements = (tt_abridgements){0};
    index->entries_ready = index->entries.count;
    return status;
}
