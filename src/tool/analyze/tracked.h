/* The inside of a tracker: its open requests, which the rules in follow.h start, advance and remove. */
#ifndef TT_ANALYZE_TRACKED_H
#define TT_ANALYZE_TRACKED_H

#include "analyze/match.h"
#include "analyze/tracker.h"
#include "base/error.h"
#include "base/map.h"

/* An open request. Others refer to it by its place among them plus one, so that 0 is none. */
struct tt_tracked_request {
    struct tt_walk walk;
    uint64_t first_threads_gaps;
    bool is_skipped;
    bool has_id; /* it is open under TT_RULE_BY_ID */
    uint64_t id;
    const struct tt_request *around; /* of a span: the program's request that it is in, or NULL */
    const struct tt_thread
        *runner;          /* of a program's request: the last thread to enter it, until that leaves */
    bool has_passed_over; /* an event of another thread, since its last step */
    tt_time other_left;   /* when the last of those left it, or 0 */
};

struct tt_tracked_thread {
    struct tt_walked_thread walked;
    uint64_t gaps;
    size_t place;    /* of the request that belongs to it, under the rules that have such */
    size_t running;  /* of the program's request that it is the runner of */
    size_t latest;   /* under TT_RULE_BY_ID: of the request that its last event was in, which may be over */
    bool is_at_ends; /* it has started or ended a request */
};

struct tt_tracker {
    const struct tt_rule *rule;
    struct tt_hindsight *hindsight;
    tt_step_visitor *visit;
    void *context;
    bool gathers_spans, gathers_holes; /* in a pass without marks, under the rules that need them */
    struct tt_match from, to;
    struct tt_tracked_thread *threads;
    bool *takes_part; /* by thread */
    size_t thread_count;
    uint64_t started;

    TT_ARRAY(struct tt_tracked_request) requests;
    TT_ARRAY(size_t) free_places;
    struct tt_map places_by_id;
    struct tt_map names_seen;
};

static inline struct tt_tracked_request *tt_tracked_at(const struct tt_tracker *tracker, size_t place) {
    return &tracker->requests.items[place - 1];
}

/* Returns 0 when memory runs out. */
static inline size_t tt_tracked_add(struct tt_tracker *tracker) {
    if (tracker->free_places.count)
        return tracker->free_places.items[--tracker->free_places.count];
    bool has_room = tt_array_reserve(&tracker->free_places, tracker->requests.count + 1) &&
                    tt_array_push(&tracker->requests);
    return has_room ? tracker->requests.count : 0;
}

static inline void tt_tracked_remove(struct tt_tracker *tracker, size_t place) {
    tt_tracked_at(tracker, place)->runner = NULL;
    tt_tracked_at(tracker, place)->around = NULL;
    tt_tracked_at(tracker, place)->has_id = false;
    tracker->free_places.items[tracker->free_places.count++] = place;
}

static inline int tt_tracked_visit(struct tt_tracker *tracker, const struct tt_request_step *step) {
    tracker->takes_part[step->event->thread->index] = true;
    return tracker->visit(tracker->context, step);
}

static inline int tt_tracked_visit_latest(struct tt_tracker *tracker, struct tt_tracked_request *request) {
    int answer = tt_tracked_visit(tracker, &request->walk.at);
    request->is_skipped = answer == TT_SKIP_REQUEST;
    return answer < 0 ? answer : 0;
}

static inline int tt_tracked_start(struct tt_tracker *tracker, size_t place, const struct tt_event *event,
                                   size_t number) {
    const struct tt_tracked_thread *thread = &tracker->threads[event->thread->index];
    struct tt_tracked_request *request = tt_tracked_at(tracker, place);
    tt_walk_start(&request->walk, &thread->walked, event, number);
    request->first_threads_gaps = thread->gaps;
    request->has_passed_over = false;
    request->other_left = 0;
    return tt_tracked_visit_latest(tracker, request);
}

__attribute__((always_inline)) static inline int tt_tracked_advance(struct tt_tracker *tracker, size_t place,
                                                                    const struct tt_event *event,
                                                                    enum tt_step_kind kind, bool is_last) {
    struct tt_tracked_request *request = tt_tracked_at(tracker, place);
    if (request->is_skipped)
        return 0;
    const struct tt_walked_thread *thread = &tracker->threads[event->thread->index].walked;
    if (kind == TT_STEP_EVENT && tt_walk_is_plain(&request->walk, thread, event))
        tt_walk_advance_plainly(&request->walk, thread, event, is_last);
    else
        tt_walk_advance(&request->walk, thread, event, kind, is_last);
    return tt_tracked_visit_latest(tracker, request);
}

#endif
