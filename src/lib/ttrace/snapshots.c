#include "ttrace/snapshots.h"

#include <stdlib.h>

#include "base/error.h"
#include "ttrace/kept.h"

void tt_snapshots_start_next(struct tt_snapshots *snapshots) {
    snapshots->current += snapshots->has_blocks;
    snapshots->has_blocks = false;
}

static uint64_t sighting_key(uint32_t snapshot, uint32_t process) {
    return (uint64_t)snapshot << 32 | process;
}

int tt_snapshots_see(struct tt_snapshots *snapshots, uint32_t process, uint32_t resets,
                     const struct tt_process_info *info) {
    uint64_t key = sighting_key(snapshots->current, process);
    size_t place = tt_map_get(&snapshots->sighting_places, key);
    if (!place) {
        place = snapshots->sightings.count + 1;
        if (!tt_array_push(&snapshots->sightings) || tt_map_set(&snapshots->sighting_places, key, place))
            return -ENOMEM;
    }
    struct tt_sighting *sighting = &snapshots->sightings.items[place - 1];
    sighting->process = process;
    if ((int32_t)(resets - sighting->resets) > 0)
        sighting->resets = resets;
    if (info) {
        sighting->flags = info->flags;
        sighting->threads = info->threads;
        sighting->dropped = info->dropped;
    }
    snapshots->has_blocks = true;
    snapshots->are_several = snapshots->current > 0;
    return 0;
}

bool tt_snapshots_is_stale(const struct tt_snapshots *snapshots, const struct tt_entry *entry) {
    size_t place = tt_map_get(&snapshots->sighting_places, sighting_key(entry->snapshot, entry->process));
    return (int32_t)(entry->resets - snapshots->sightings.items[place - 1].resets) < 0;
}

/* Of two that saw the same resets, the one with more dropped events comes first. */
static int compare_sightings(const void *left, const void *right) {
    const struct tt_sighting *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->resets != b->resets)
        return a->resets < b->resets ? -1 : 1;
    return (a->dropped < b->dropped) - (a->dropped > b->dropped);
}

/* The count of dropped events grows until a reset, and then starts again. */
int tt_snapshots_combine_losses(const struct tt_snapshots *snapshots, struct tt_descriptions *descriptions) {
    size_t count = snapshots->sightings.count;
    if (!snapshots->are_several)
        return 0;
    struct tt_sighting *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return tt_error_no_memory();
    qsort(memcpy(sorted, snapshots->sightings.items, count * sizeof *sorted), count, sizeof *sorted,
          compare_sightings);
    for (const struct tt_sighting *sighting = sorted; sighting < sorted + count; sighting++) {
        struct tt_process_info *info = &descriptions->processes.items[sighting->process]->info;
        bool is_first = sighting == sorted || sighting[-1].process != sighting->process;
        if (is_first)
            info->dropped = 0;
        if (is_first || sighting[-1].resets != sighting->resets)
            info->dropped += sighting->dropped;
        info->flags |= sighting->flags;
        info->threads = sighting->threads > info->threads ? sighting->threads : info->threads;
    }
    free(sorted);
    return 0;
}

static int compare_by_snapshot(const void *left, const void *right) {
    const struct tt_entry *a = left, *b = right;
    if (a->snapshot != b->snapshot)
        return a->snapshot < b->snapshot ? -1 : 1;
    if (a->ring != b->ring)
        return a->ring < b->ring ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

int tt_snapshots_combine_kept(struct tt_indexed_thread *thread, const struct tt_entry *first,
                              const struct tt_entry *end) {
    bool has_kept = false, has_several = false;
    for (const struct tt_entry *entry = first; entry < end; entry++) {
        has_kept |= entry->flags & TT_BLOCK_KEPT;
        has_several |= entry->snapshot != first->snapshot;
    }
    if (!has_kept || !has_several)
        return 0;
    size_t count = end - first;
    struct tt_entry *sorted = malloc(count * sizeof *sorted);
    struct tt_block *scratch = malloc(sizeof *scratch);
    int status = sorted && scratch ? 0 : tt_error_no_memory();
    if (!status)
        qsort(memcpy(sorted, first, count * sizeof *sorted), count, sizeof *sorted, compare_by_snapshot);
    for (size_t from = 0, to; !status && from < count; from = to) {
        for (to = from + 1; to < count && sorted[to].snapshot == sorted[from].snapshot;)
            to++;
        status = tt_kept_find(thread, sorted + from, sorted + to, scratch);
    }
    thread->is_kept_combined = true;
    free(sorted);
    free(scratch);
    return status;
}

static int have_same_words(const struct tt_entry *a, const struct tt_entry *b) {
    struct tt_block *blocks = malloc(2 * sizeof *blocks);
    int status = blocks ? tt_entry_fetch(a, &blocks[0]) : tt_error_no_memory();
    status = status ? status : tt_entry_fetch(b, &blocks[1]);
    if (!status)
        status = a->place.used == b->place.used &&
                 memcmp(blocks[0].words, blocks[1].words, a->place.used * sizeof *blocks->words) == 0;
    free(blocks);
    return status;
}

/* These blocks name no process, and are written once, so only their content tells that two are the same. */
int tt_snapshots_repeats_switches(struct tt_snapshots *snapshots, const struct tt_entry *entry,
                                  const struct tt_entry *entries, size_t place) {
    if (!snapshots->are_several)
        return 0;
    uint64_t hash = entry->sequence << 32 | entry->place.checksum;
    size_t earlier = tt_map_get(&snapshots->switches, hash);
    return earlier ? have_same_words(entry, &entries[earlier - 1])
                   : tt_map_set(&snapshots->switches, hash, place + 1);
}

void tt_snapshots_free(struct tt_snapshots *snapshots) {
    free(snapshots->sightings.items);
    tt_map_free(&snapshots->sighting_places);
    tt_map_free(&snapshots->switches);
}
