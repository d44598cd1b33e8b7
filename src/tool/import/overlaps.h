/* An exported file has new blocks, so its events cannot be matched with those of the trace that it came from.
 * This finds files that seem to hold the same events all the same. */
#ifndef TT_IMPORT_OVERLAPS_H
#define TT_IMPORT_OVERLAPS_H

#include "ttrace/index.h"

struct tt_thread_in_file {
    const struct tt_indexed_thread *indexed;
    const char *file;
    bool is_exported;
};

/* Zeroed, it is empty. Release with free(threads.items). Both calls return 0 or -ENOMEM. */
struct tt_overlaps {
    TT_ARRAY(struct tt_thread_in_file) threads;
};

int tt_overlaps_add(struct tt_overlaps *overlaps, const struct tt_index *index, const char *file,
                    bool is_exported);

/* Adds a note for the first two files that show one thread at one time. */
int tt_overlaps_note(struct tt_overlaps *overlaps, struct tt_trace *trace);

#endif
