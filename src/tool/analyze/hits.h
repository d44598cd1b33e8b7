/* The call sites of a trace, with their hits. Counting in the process would cost every event, so the hits are
 * the events that the trace holds. A thread whose ring has wrapped holds a shorter time than the others, so
 * each site also has a rate, in which every thread's events are set against the time that they cover. */
#ifndef TT_ANALYZE_HITS_H
#define TT_ANALYZE_HITS_H

#include "read/cursor.h"

struct tt_site_hits {
    const struct tt_site *site;
    uint64_t hits;
    double per_second;
};

struct tt_hits {
    TT_ARRAY(struct tt_site_hits) sites; /* each place and format once, by file and line */
    tt_time covered;                     /* from the first event to the last */
    tt_time shortest;                    /* the least that a thread with a wrapped ring covers */
    size_t wrapped_threads;
};

/* Returns 0, or -errno with the message set. Free hits->sites.items either way. */
int tt_hits_count(struct tt_hits *hits, struct tt_cursor *cursor);

#endif
