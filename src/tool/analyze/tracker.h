/* Finds the requests in a trace, and cuts each into steps. */
#ifndef TT_ANALYZE_TRACKER_H
#define TT_ANALYZE_TRACKER_H

#include "analyze/slow.h"

/* A request at one of its events. Times leave out the recorder's own. */
struct tt_request_step {
    size_t number; /* requests are numbered from 0 as they start, alike in each pass */
    const struct tt_event *event;
    const struct tt_site *before; /* of its previous event; NULL at its first, which ends no step */
    tt_time start, since, step, off_cpu;
    uint32_t depth;
    bool is_last; /* an unfinished request has no last event */
    bool is_kept; /* this or an earlier event of it was kept for being slow */
};

/* History is missing strictly between these times. */
struct tt_hole {
    tt_time start, end;
    uint32_t thread;
};

/* What a pass learns beside the steps. */
struct tt_tracked {
    uint64_t starts, ends; /* events that could start and end a request */
    uint64_t starts_with_no_id;
    /* With by_id, of the threads that take part in requests, in order, none overlapping. */
    TT_ARRAY(struct tt_hole) holes;
    TT_ARRAY(const char *) span_names;
};

/* Starts the cursor and calls `visit_step`, which returns 0 or -errno, at each event of each request.
 * `tracked` may be NULL. Returns 0 or -errno. */
int tt_track_requests(struct tt_cursor *cursor, const struct tt_slow_options *options,
                      int (*visit_step)(void *context, const struct tt_request_step *step), void *context,
                      struct tt_tracked *tracked);

bool tt_tracked_is_partial(const struct tt_tracked *tracked, const struct tt_latency *request);

/* For a pass that found no whole request: sets the message to the likeliest cause, and returns -ENOENT. */
int tt_slow_explain_absence(const struct tt_trace *trace, const struct tt_slow_options *options,
                            const struct tt_tracked *tracked);

void tt_tracked_free(struct tt_tracked *tracked);

#endif
