/* Looks once at each block of events, ring by ring, to learn what a merge needs before it fetches the block:
 * when it starts, and whether history is missing before it. A survey can go on where it stopped, so blocks
 * that come later cost only their own fetch. */
#ifndef TT_TTRACE_SURVEY_H
#define TT_TTRACE_SURVEY_H

#include "ttrace/abridge.h"
#include "ttrace/decode.h"

typedef TT_ARRAY(struct tt_entry) tt_entries;

/* What all surveys of an index have found, for its notes. */
struct tt_survey_totals {
    size_t wrapped_threads, threads_without_old_waits, holes_inside, keeping_threads, damaged_blocks;
    double longest_step_back_ns;
};

struct tt_survey {
    struct tt_trace *trace;
    struct tt_descriptions *descriptions;
    tt_entries *entries;
    const tt_abridgements *abridgements;
    size_t first_new;       /* entries before this one may have been merged, and so must not change */
    tt_entries hole_starts; /* for the caller to add, once no pointer into the entries is held */
    struct tt_survey_totals *totals;

    struct tt_block block;
    struct tt_item items[TT_MOST_ITEMS];
};

/* The entries are the thread's new ones, sorted by ring and sequence; a block comes again only if it has
 * grown. Adds the thread to the trace as soon as it has an event. */
int tt_survey_thread(struct tt_survey *survey, struct tt_indexed_thread *thread, struct tt_entry *first,
                     const struct tt_entry *end);

int tt_survey_add_notes(const struct tt_survey *survey, const struct tt_descriptions *descriptions);

#endif
