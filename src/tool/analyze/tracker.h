/* Finds the requests in a stream of events by a rule, and tells a visitor of each step. This is the only
 * place that follows requests, for `slow`, `diff`, `report` and the exports alike.
 *
 * Some things show only in hindsight: whether a span inside another is a request of its own, and which sites'
 * arguments are ids at all. So a first pass gathers, latencies.h judges, and later passes are given the
 * marks. */
#ifndef TT_ANALYZE_TRACKER_H
#define TT_ANALYZE_TRACKER_H

#include "analyze/holes.h"
#include "analyze/rule.h"
#include "analyze/walk.h"

enum tt_request_mark {
    TT_MARK_FINISHED = 1,
    TT_MARK_KEPT = 2,    /* it is in the trace only for being slow */
    TT_MARK_PARTIAL = 4, /* another thread's history is missing, and may have held events of it */
    TT_MARK_INNER = 8,   /* a span inside another request, of which it is a part */
    TT_MARK_TANGLED =
        16, /* a span that interleaved with others on its thread, and so has no steps of its own */
    TT_MARK_TRAVELS =
        32, /* it waited in a queue, or follows an id, so other threads' history matters to it */
};

/* With --by-id, how a site's first arguments compare with the ids of open requests. */
struct tt_id_use {
    uint64_t hits, misses;
    uint64_t misses_pending; /* since a request last started or ended; they count only if another does */
    uint64_t pending_at;     /* the starts and ends until then */
    bool is_on_known_thread; /* one that starts or ends requests, at some hit */
    bool is_unrelated;       /* from hindsight: its events are in no request */
};

/* What one pass learns for the next. Zeroed, it knows nothing. */
struct tt_hindsight {
    TT_ARRAY(uint8_t) marks;            /* by request */
    bool has_marks;                     /* they are final */
    TT_ARRAY(struct tt_id_use) id_uses; /* by site */

    /* Only a pass without marks adds to these. */
    uint64_t starts, ends; /* events that could start and end a request */
    uint64_t starts_with_no_id;
    uint64_t entries_with_no_begin;
    struct tt_holes holes;        /* once the tracker is closed, joined, and only of threads that take part */
    TT_ARRAY(const char *) names; /* of the spans or the program's requests that the rule matched */
    TT_ARRAY(size_t) nestings;    /* pairs of a matching span's number and that of the one around it */
};

void tt_hindsight_free(struct tt_hindsight *hindsight);

/* Returns 0, or TT_SKIP_REQUEST to be told no more of this one, or -errno. Without marks, a span is visited
 * only at its begin and its end, and nothing may be skipped. */
enum { TT_SKIP_REQUEST = 1 };
typedef int tt_step_visitor(void *context, const struct tt_request_step *step);

struct tt_tracker;

/* Returns NULL when memory runs out. */
struct tt_tracker *tt_tracker_open(const struct tt_trace *trace, const struct tt_rule *rule,
                                   struct tt_hindsight *hindsight, tt_step_visitor *visit, void *context);

/* Takes each event of a cursor that was started with TT_CURSOR_LAYERS. It uses the marks of the cursor's
 * requests, and under TT_RULE_SPAN those of its spans. Returns 0, or the visitor's failure, or -ENOMEM. */
int tt_tracker_follow(struct tt_tracker *tracker, const struct tt_event *event);

void tt_tracker_close(struct tt_tracker *tracker);

/* A whole pass, from the cursor's start. */
int tt_track_requests(struct tt_cursor *cursor, const struct tt_rule *rule, struct tt_hindsight *hindsight,
                      tt_step_visitor *visit, void *context);

#endif
