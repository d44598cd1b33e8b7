/* A snapshot is what one copy of a pool held: a store, or one of several saved files joined with cat.
 * Snapshots of one run share blocks, but each has its own say on which blocks a reset made stale, on what was
 * dropped, and on which slow intervals are kept. */
#ifndef TT_TTRACE_SNAPSHOTS_H
#define TT_TTRACE_SNAPSHOTS_H

#include "base/map.h"
#include "ttrace/entry.h"

/* One process, as one snapshot saw it. */
struct tt_sighting {
    uint32_t process; /* its place among the descriptions */
    uint32_t resets;  /* the most that any of its blocks tells of */
    uint32_t flags, threads;
    uint64_t dropped;
};

/* Zeroed, it has seen nothing. Calls that fail return -errno with the message set. */
struct tt_snapshots {
    uint32_t current;
    bool has_blocks;  /* the current one */
    bool are_several; /* that have blocks */
    TT_ARRAY(struct tt_sighting) sightings;
    struct tt_map sighting_places; /* snapshot and process -> place + 1 */
    struct tt_map switches;        /* a hash of a block of switches -> its entry's place + 1 */
};

/* Later blocks belong to another snapshot. */
void tt_snapshots_start_next(struct tt_snapshots *snapshots);

/* The current snapshot has a block of this process: of events, or with `info`, its process block. */
int tt_snapshots_see(struct tt_snapshots *snapshots, uint32_t process, uint32_t resets,
                     const struct tt_process_info *info);

/* Of an entry of events: whether its own snapshot tells of a later reset. */
bool tt_snapshots_is_stale(const struct tt_snapshots *snapshots, const struct tt_entry *entry);

/* Gives each process the losses of all its snapshots, each counted once, whatever their order. */
int tt_snapshots_combine_losses(const struct tt_snapshots *snapshots, struct tt_descriptions *descriptions);

/* Gives the thread every interval that some snapshot keeps. The entries are all of the thread's, by ring and
 * sequence, with the repeats. */
int tt_snapshots_combine_kept(struct tt_indexed_thread *thread, const struct tt_entry *first,
                              const struct tt_entry *end);

/* Of a block of switches or samples that is to become entries[place]: returns 1 if an earlier entry has the
 * same content, or else 0. */
int tt_snapshots_repeats_switches(struct tt_snapshots *snapshots, const struct tt_entry *entry,
                                  const struct tt_entry *entries, size_t place);

void tt_snapshots_free(struct tt_snapshots *snapshots);

#endif
