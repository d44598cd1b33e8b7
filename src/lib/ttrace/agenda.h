/* An index's entries in the order that they start, as runs. They are loaded a little ahead, several at a
 * time, so that neighbours in a file take one read, and so that the trace's crew can do the work. */
#ifndef TT_TTRACE_AGENDA_H
#define TT_TTRACE_AGENDA_H

#include "base/heap.h"
#include "ttrace/run.h"

struct tt_load;

/* Zeroed but for `maker`, it is empty. */
struct tt_agenda {
    const struct tt_event_maker *maker;
    TT_ARRAY(struct tt_heap_entry) starts; /* the order of each is its entry's place in the index */
    size_t taken, offered;                 /* of those */
    size_t entries_seen;                   /* of the index, in this update and earlier ones */
    struct tt_run *spares;

    struct tt_load *loads;
    size_t load_count, runs_a_load;
};

/* Once all have been taken: goes on with the entries that the index has gained. Returns 0 or -errno. */
int tt_agenda_update(struct tt_agenda *agenda);
void tt_agenda_free(struct tt_agenda *agenda);

/* The start of the next run, or NULL. */
static inline const struct tt_heap_entry *tt_agenda_next(const struct tt_agenda *agenda) {
    return agenda->taken < agenda->starts.count ? &agenda->starts.items[agenda->taken] : NULL;
}

/* Gives that run, which may be empty. Retire it to `spares` when it is over. Returns 0 or -errno. */
int tt_agenda_take(struct tt_agenda *agenda, struct tt_run **run);

#endif
