/* A run is one block's items in the order of their keys, ready to be merged. Loading one only reads the
 * index, so any thread may do it. */
#ifndef TT_TTRACE_RUN_H
#define TT_TTRACE_RUN_H

#include "ttrace/events.h"

/* Each item has a place among `events`, with the time of its key. Most are plain, and need no more. The rest
 * have no site there, and come in the same order from `next_item`; the last is always one of them. */
struct tt_run {
    const struct tt_streak_event *next, *end;
    const struct tt_streak_event *streak_end; /* if that lies ahead: of the first or the latest streak */
    const struct tt_item *next_item;
    const struct tt_merged_thread *thread; /* NULL for switches and samples */
    const struct tt_entry *entry;
    bool is_fetched;

    struct tt_run *next_spare;
    uint32_t capacity; /* of `events`, and of the items that follow them */
    struct tt_block block;
    struct tt_streak_event events[];
};

/* Gives an empty run for the entry, or NULL when memory runs out. `spares` is a list of runs that are over.
 */
struct tt_run *tt_run_create(struct tt_run **spares, const struct tt_entry *entry);
void tt_run_retire(struct tt_run **spares, struct tt_run *run);
void tt_runs_free(struct tt_run *spares);

/* Fetches those whose blocks lie side by side in a store, which is quicker than one at a time. */
void tt_runs_fetch_rows(struct tt_run *const *runs, size_t count);

/* Fetches the block unless it has been, and fills the run. That may leave it empty. Returns 0 or -errno. */
int tt_run_load(struct tt_run *run, const struct tt_event_maker *maker,
                struct tt_item scratch[TT_MOST_ITEMS]);

/* The keys of switches and samples are times already. */
static inline tt_time tt_entry_time(const struct tt_entry *entry, uint64_t key) {
    return entry->thread ? tt_process_time(entry->thread->described->process, key) : (tt_time)key;
}

/* For a run whose next event is plain. */
static inline void tt_run_find_streak_end(struct tt_run *run) {
    const struct tt_streak_event *end = run->next + 1;
    while (end->site)
        end++;
    run->streak_end = end;
}

#endif
