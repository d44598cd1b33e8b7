/* Follows the program's own requests from thread to thread, and says on which stack each span belongs.
 *
 * A thread is in at most one request. Its spans then go on a *strand*, a stack that belongs to the request:
 * one that the thread leaves with spans open is taken up by the next to enter, and threads that are in a
 * request together each have their own.
 *
 * Ids need not be unique. An id means the request that the thread is in, else one that the thread began, else
 * one of its process, else any. Where two fit equally, both are in doubt, and their ends are orphans. */
#ifndef TT_READ_REQUESTS_H
#define TT_READ_REQUESTS_H

#include "read/spans.h"

struct tt_open_request;

struct tt_strand {
    struct tt_span_stack stack; /* first */
    struct tt_open_request *request;
    struct tt_strand *next;
    tt_time entered; /* last, other than at the end of a request scope inside it */
    tt_time left;
    bool is_taken;
    uint32_t thread; /* the index of the one that has taken it */
};

/* Where a thread is. Zeroed, it is in no request. */
struct tt_whereabouts {
    struct tt_request *request; /* for its events: NULL if it is in none, or in one that has ended */
    struct tt_strand *strand;   /* or NULL */
    struct tt_span_stack own_stack;
    struct tt_cut_spans cut;

    struct tt_open_request *left; /* the last that it left with spans open: their ends may follow at once */
    tt_time latest_taken;         /* of the times at which the requests that it took up had been left */
    uint64_t gaps;
    uint64_t scopes_ended_early; /* by TimeTrace_end(), so that their own ends are left over */
};

/* Zeroed but for `spans`, it is empty. A failure is left in spans->status. */
struct tt_requests {
    struct tt_spans *spans;
    TT_ARRAY(struct tt_whereabouts) threads;
    struct tt_map by_id; /* the newest open request with each id */
    struct tt_open_request *free;
    uint64_t in_doubt;
};

/* Where the thread's next span goes. */
static inline struct tt_span_stack *tt_whereabouts_stack(struct tt_whereabouts *thread) {
    return thread->strand ? &thread->strand->stack : &thread->own_stack;
}

/* Finds what an END closes, on any stack that may have it. Returns false for an orphan. */
bool tt_requests_find_span(struct tt_requests *requests, const struct tt_event *end,
                           struct tt_ending *ending);

/* For a request's own event. The first gives it its request, and an end its site, arguments and duration. The
 * second then moves the thread. */
void tt_requests_describe(struct tt_requests *requests, struct tt_event *event);
void tt_requests_follow(struct tt_requests *requests, struct tt_event *event, bool is_shown);

/* For the END of a request's outermost span, which was on `stack`. The span that is open around the request
 * did not spend that time itself. */
void tt_requests_credit(struct tt_whereabouts *thread, const struct tt_span_stack *stack,
                        const struct tt_event *end);

/* At a gap, or the end of the trace: cuts the thread's spans, and takes it out of its request. */
void tt_requests_break_off(struct tt_requests *requests, size_t thread);

/* Leaves it empty, and the spans too. */
void tt_requests_free(struct tt_requests *requests);

#endif
