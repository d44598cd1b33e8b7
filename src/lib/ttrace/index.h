/* An index orders the blocks of its stores, thread by thread and ring by ring, and knows where history is
 * missing. It holds about 100 bytes for each block.
 *
 *     add a store -> add its blocks -> update -> read [-> add blocks -> update -> read on]...
 *
 * Stores may be snapshots of one run, in any order; add them all before an update, and each event counts
 * once. An update looks only at the blocks added since the last one, and never changes or moves an older
 * entry's contents. Between updates nothing changes, so any number of merges may read the index at once. */
#ifndef TT_TTRACE_INDEX_H
#define TT_TTRACE_INDEX_H

#include "base/map.h"
#include "ttrace/snapshots.h"
#include "ttrace/survey.h"

struct tt_index {
    struct tt_descriptions descriptions;
    TT_ARRAY(struct tt_store *) stores;
    struct tt_snapshots snapshots;
    tt_entries entries;
    tt_abridgements abridgements;                       /* of the entries that no update has dealt with */
    size_t entries_ready;                               /* those that an update has dealt with */
    size_t entries_forgotten;                           /* see forget.h */
    TT_ARRAY(struct tt_indexed_thread *) threads;       /* by place */
    TT_ARRAY(struct tt_indexed_thread *) threads_by_id; /* by pid and tid */
    struct tt_map thread_places;                        /* process and thread number -> place + 1 */
    struct tt_survey_totals totals;
};

/* The index closes the store, even if this fails. `name` is copied. */
int tt_index_add_store(struct tt_index *index, struct tt_store *store, const char *name);

/* Of the last store added. Of a block of events or switches only the header is read. With an
 * `abridgement`, which may be NULL, the update need not fetch the block. */
int tt_index_add_block(struct tt_index *index, const struct tt_block *block, uint64_t offset,
                       const struct tt_abridgement *abridgement);

int tt_index_update(struct tt_index *index);
void tt_index_free(struct tt_index *index);

#endif
