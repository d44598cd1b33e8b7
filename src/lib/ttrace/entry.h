/* What an index knows of a block without fetching it, and of the thread and the ring that it is from.
 *
 * A *hole* is a stretch that one of a thread's rings has lost. Events of its other rings that fall in the
 * hole stand alone, with no step between them. */
#ifndef TT_TTRACE_ENTRY_H
#define TT_TTRACE_ENTRY_H

#include "ttrace/epochs.h"
#include "ttrace/store.h"

/* Ticks may wrap. */
static inline bool tt_is_earlier(uint64_t ticks, uint64_t other) {
    return (int64_t)(ticks - other) < 0;
}

struct tt_interval {
    uint64_t from, to; /* ticks */
};

/* How far a ring has got at the start of a block. */
struct tt_ring_position {
    uint64_t latest;   /* the highest stamp that the clock gave */
    uint64_t previous; /* the sort key of the last event */
    bool has_previous;
    uint8_t gap; /* that no event in the right place has carried yet */
};

/* Where the survey of a ring stopped. Entries are given by their place in the index, plus one. */
struct tt_indexed_ring {
    struct tt_indexed_ring *next;
    struct tt_ring_position position;
    uint32_t number;
    uint32_t last, last_with_events;
    uint64_t last_ticks; /* of a companion: how far its waits and turns reach, or 0 */
    uint8_t gap;         /* before its next event */
};

struct tt_indexed_thread {
    struct tt_described_process *described;
    struct tt_thread *thread; /* NULL as long as it has no event to show */
    uint32_t place;           /* among the index's threads, in order of first sight */
    uint32_t tid;
    struct tt_indexed_thread *namesake; /* an earlier one of its process with the same tid, or NULL */
    uint64_t first_ticks, last_ticks;
    TT_ARRAY(struct tt_interval) kept; /* its slowest intervals */
    bool is_kept_combined;             /* from several snapshots, so the survey need not look for them */
    int holes_at_start;                /* that reach back to an unknown time */

    /* The survey's own. */
    bool has_kept, has_lost_waits;
    const char *name; /* or NULL */
    uint64_t named_at;
    struct tt_indexed_ring *rings;
};

enum tt_entry_kind { TT_ENTRY_EVENTS, TT_ENTRY_SWITCHES, TT_ENTRY_SAMPLES, TT_ENTRY_HOLE_START };

struct tt_entry {
    const struct tt_store *store;
    struct tt_block_place place;
    uint64_t sequence;
    uint32_t process; /* its place among the descriptions */
    uint32_t snapshot, thread_number, ring, resets;
    uint32_t abridgement; /* until the survey: its handle among the index's, or 0 */
    uint8_t kind;         /* enum tt_entry_kind */
    uint8_t flags;        /* enum tt_block_flag */

    /* From the survey. */
    uint8_t gap_before; /* it ends a hole */
    bool opens_hole;
    uint16_t item_count;    /* 0 if there is nothing to merge */
    uint16_t items_skipped; /* before those: an entry for a shorter copy of the block has them */
    struct tt_indexed_thread *thread;
    struct tt_ring_position position;
    uint64_t first_key;
};

static inline int tt_entry_fetch(const struct tt_entry *entry, struct tt_block *block) {
    return entry->store->fetch(entry->store, &entry->place, block);
}

/* For a block of this thread's events, or of layers if it is NULL: see epochs.h. */
static inline void tt_thread_raise_block(const struct tt_indexed_thread *thread, struct tt_block *block) {
    if (thread && thread->described->process->clock.raised_by)
        tt_epochs_raise(thread->described, block);
}

static inline int tt_entry_fetch_raised(const struct tt_entry *entry, const struct tt_indexed_thread *thread,
                                        struct tt_block *block) {
    int status = tt_entry_fetch(entry, block);
    if (!status)
        tt_thread_raise_block(thread, block);
    return status;
}

#endif
