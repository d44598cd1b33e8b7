/* A trace's requests: when each started, how long it took, and whether it counts. */
#ifndef TT_ANALYZE_LATENCIES_H
#define TT_ANALYZE_LATENCIES_H

#include "analyze/names.h"
#include "analyze/packed.h"
#include "analyze/tracker.h"

struct tt_latency {
    tt_time start;
    tt_time latency; /* less the recorder's own time */
};

struct tt_latencies {
    struct tt_rule rule;
    struct tt_hindsight hindsight; /* with its marks: give it to a tracker for the requests' steps */
    /* By number, and so in order of their start. One that is unfinished has no latency. */
    size_t count;
    struct tt_packed starts, latencies;
    bool has_wrapped;        /* the ring of a thread that starts them */
    bool has_unended_spans;  /* as the cursor has it */
    bool has_misplaced_ends; /* some TimeTrace_end() may have closed the wrong one of them */

    /* With a grouping: each request's name, split by it. */
    struct tt_names names;
    TT_ARRAY(uint32_t) groups;
};

static inline struct tt_latency tt_latencies_at(const struct tt_latencies *found, size_t number) {
    return (struct tt_latency){tt_packed_at(&found->starts, number), tt_packed_at(&found->latencies, number)};
}

/* Whether a request belongs in statistics. */
static inline bool tt_mark_counts(uint8_t mark) {
    return (mark & (TT_MARK_FINISHED | TT_MARK_KEPT | TT_MARK_PARTIAL | TT_MARK_INNER)) == TT_MARK_FINISHED;
}

/* Reads the trace from its start, once or twice, and adds its notes. `grouping` may be NULL. Returns 0, or
 * -errno with the message set: -ENOENT, with the likeliest cause, if no request is whole. Free it either way.
 */
int tt_latencies_find(struct tt_latencies *found, struct tt_cursor *cursor,
                      const struct tt_request_words *words, const struct tt_grouping *grouping);
void tt_latencies_free(struct tt_latencies *found);

#endif
