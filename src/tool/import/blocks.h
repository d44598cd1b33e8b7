/* Opens a .ttrace file, saved or live. */
#ifndef TT_IMPORT_BLOCKS_H
#define TT_IMPORT_BLOCKS_H

#include "ttrace/index.h"

/* Takes the descriptor, which must be seekable, even on failure. What is damaged or missing becomes a note.
 */
int tt_import_add_blocks(struct tt_trace *trace, int fd, const char *name);

/* The same, into an index that the caller then updates. */
int tt_import_add_to_index(struct tt_index *index, int fd, const char *name);

typedef TT_ARRAY(uint64_t) tt_process_ids;

/* Appends the ids in the file's process blocks, perhaps with repeats, from a look at each block's header.
 * Damage is left for indexing to report. Returns 0 or -ENOMEM. */
int tt_import_list_processes(int fd, tt_process_ids *ids);

/* A recorder sets the top bit of its id. `export` numbers processes from 1. */
static inline bool tt_process_id_is_unique(uint64_t id) {
    return id >> 63;
}

#endif
