/* Samples, which an observer took from outside, as layers of the threads that they befell. A thread or a
 * process that recorded nothing is added to the trace for their sake. */
#ifndef TT_TTRACE_SAMPLED_H
#define TT_TTRACE_SAMPLED_H

#include "ttrace/index.h"

struct tt_sample {
    const struct tt_indexed_thread *thread;
    uint64_t ticks;
    uint32_t period_ns;
    const struct tt_stack *stack; /* or NULL */
    bool is_kept;                 /* only for a slow request's sake */
};

/* Finds a thread for each sample in the entries that are not yet ready. The index's threads must be sorted by
 * id, and are again afterwards. Returns 0 or -errno. */
int tt_sampled_survey(struct tt_index *index, struct tt_block *scratch);

/* The keys of the items are times. */
uint32_t tt_sampled_decode(const struct tt_index *index, const struct tt_block *block, struct tt_item *items);

/* `words` follow the tag of one of those, in the entry's block. */
struct tt_sample tt_sampled_read(const struct tt_index *index, const struct tt_entry *entry,
                                 const uint32_t *words);

#endif
