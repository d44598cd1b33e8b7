/* Requests that the program marked as such, and spans as requests. */
#include "analyze/follow.h"

/* Returns 1 if the begin is a request's by the rule, or 0 or -ENOMEM. */
static int matches_name(struct tt_tracker *tracker, const struct tt_event *begin) {
    struct tt_hindsight *hindsight = tracker->hindsight;
    int matches = tracker->rule->words.span ? tt_match_test(&tracker->from, begin) : 1;
    if (matches <= 0 || hindsight->has_marks)
        return matches;
    hindsight->starts++;
    if (tt_map_get(&tracker->names_seen, begin->site->name_index))
        return 1;
    const char **name = tt_array_push(&hindsight->names);
    if (name)
        *name = begin->site->name;
    return name && !tt_map_set(&tracker->names_seen, begin->site->name_index, 1) ? 1 : -ENOMEM;
}

static void set_runner(struct tt_tracker *tracker, size_t place, const struct tt_thread *thread) {
    tt_tracked_at(tracker, place)->runner = thread;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every event has a thread
    tracker->threads[thread->index].running = place;
}

static int advance_among_others(struct tt_tracker *tracker, size_t place, const struct tt_event *event,
                                enum tt_step_kind kind, bool is_last) {
    struct tt_tracked_request *request = tt_tracked_at(tracker, place);
    struct tt_walk *walk = &request->walk;
    bool was_in_already = kind != TT_STEP_QUEUE && event->thread != walk->thread;
    walk->at.is_concurrent = request->has_passed_over || was_in_already;
    walk->at.follows_other = request->other_left > walk->time + (event->time - walk->time) / 2;
    request->has_passed_over = false;
    int status = tt_tracked_advance(tracker, place, event, kind, is_last);
    walk->at.is_concurrent = walk->at.follows_other = false;
    return status;
}

/* Taking up another request leaves the one before, unless the new one is a scope inside it. */
static int leave_unsaid(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                        const struct tt_event *event) {
    size_t place = thread->running;
    if (!place || place == event->request->mark || event->site->is_scope ||
        tt_tracked_at(tracker, place)->runner != event->thread)
        return 0;
    tt_tracked_at(tracker, place)->runner = NULL;
    thread->running = 0;
    return event->gap ? 0 : advance_among_others(tracker, place, event, TT_STEP_LEAVE, false);
}

/* Where several threads are in a request at once, its steps are those of the last to enter, since that is
 * whom the others wait for or have handed it to. */
static int step_within_request(struct tt_tracker *tracker, size_t place, const struct tt_event *event,
                               bool is_last) {
    struct tt_tracked_request *request = tt_tracked_at(tracker, place);
    bool arrives = event->kind == TT_EVENT_REQUEST_ENTER, leaves = event->kind == TT_EVENT_REQUEST_LEAVE;
    bool is_runner = request->runner == event->thread;
    if (!is_last && (arrives ? is_runner : !is_runner && (request->runner || leaves))) {
        request->has_passed_over |= !arrives && !leaves;
        request->other_left = leaves && request->runner ? event->time : request->other_left;
        return 0;
    }
    bool has_waited = arrives || (event->flags & TT_EVENT_FROM_QUEUE && !is_runner) ||
                      (event->kind == TT_EVENT_REQUEST_END && !request->runner);
    if (leaves)
        request->runner = NULL;
    else
        set_runner(tracker, place, event->thread);
    return advance_among_others(tracker, place, event,
                                has_waited ? TT_STEP_QUEUE
                                : leaves   ? TT_STEP_LEAVE
                                           : TT_STEP_EVENT,
                                is_last);
}

/* The events of a request scope are steps of those around it too. */
static int step_around(struct tt_tracker *tracker, const struct tt_event *event) {
    int status = 0;
    for (const struct tt_request *outer = event->request->around; outer && !status; outer = outer->around)
        if (outer->mark && tt_tracked_at(tracker, outer->mark)->runner == event->thread)
            status = advance_among_others(tracker, outer->mark, event, TT_STEP_EVENT, false);
    return status;
}

static int follow_own(struct tt_tracker *tracker, const struct tt_event *event) {
    struct tt_request *request = event->request;
    if (event->kind == TT_EVENT_REQUEST_BEGIN) {
        int matches = matches_name(tracker, event);
        if (matches <= 0)
            return matches;
        if (!(request->mark = tt_tracked_add(tracker)))
            return -ENOMEM;
        set_runner(tracker, request->mark, event->thread);
        return tt_tracked_start(tracker, request->mark, event, tracker->started++);
    }
    size_t place = request->mark;
    if (!tracker->hindsight->has_marks)
        tracker->hindsight->entries_with_no_begin += event->kind == TT_EVENT_REQUEST_ENTER && !request->site;
    if (!place || event->kind != TT_EVENT_REQUEST_END)
        return place ? step_within_request(tracker, place, event, false) : 0;
    int status = tt_event_closes_request(event) ? step_within_request(tracker, place, event, true) : 0;
    tt_tracked_remove(tracker, place);
    request->mark = 0;
    return status;
}

/* Without marks, a span's mark is its number plus one. */
int tt_gather_span(struct tt_tracker *tracker, const struct tt_event *event) {
    struct tt_hindsight *hindsight = tracker->hindsight;
    struct tt_span *span = event->span;
    struct tt_request_step step;
    tt_request_step_start(&step, 0, span->begin);
    step.event = event;
    step.is_kept = span->is_kept || event->flags & TT_EVENT_KEPT;
    if (event->kind == TT_EVENT_END) {
        step.number = span->mark - 1;
        step.before = span->site;
        step.since = tt_time_subtract(event->duration, span->overhead);
        step.is_last = true;
        return span->mark ? tt_tracked_visit(tracker, &step) : 0;
    }
    int matches = matches_name(tracker, event);
    if (matches <= 0)
        return matches;
    step.number = tracker->started++;
    span->mark = step.number + 1;
    const struct tt_span *outer = span->outer;
    while (outer && !outer->mark)
        outer = outer->outer;
    if (outer) {
        if (!tt_array_reserve(&hindsight->nestings, hindsight->nestings.count + 2))
            return -ENOMEM;
        hindsight->nestings.items[hindsight->nestings.count++] = step.number;
        hindsight->nestings.items[hindsight->nestings.count++] = outer->mark - 1;
    }
    return tt_tracked_visit(tracker, &step);
}

/* With marks, a span's mark is its place. One inside a request of the program's goes where that request goes.
 */
static int start_span(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                      const struct tt_event *event) {
    int matches = matches_name(tracker, event);
    if (matches <= 0)
        return matches;
    size_t number = tracker->started++;
    uint8_t mark = number < tracker->hindsight->marks.count ? tracker->hindsight->marks.items[number] : 0;
    if ((mark & (TT_MARK_FINISHED | TT_MARK_INNER | TT_MARK_TANGLED)) != TT_MARK_FINISHED)
        return 0;
    size_t place = event->span->mark = tt_tracked_add(tracker);
    if (!place)
        return -ENOMEM;
    if (event->request) {
        event->request->mark = place;
        tt_tracked_at(tracker, place)->around = event->request;
        set_runner(tracker, place, event->thread);
    } else {
        thread->place = place;
    }
    return tt_tracked_start(tracker, place, event, number);
}

/* A request's mark outlives a span that ended outside the request, so the place is checked too. */
static int follow_span(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                       const struct tt_event *event) {
    size_t ending = tt_event_closes_span(event) ? event->span->mark : 0;
    size_t within = event->request ? event->request->mark : 0;
    int status = 0;
    if (within && within != ending && tt_tracked_at(tracker, within)->around == event->request)
        status = step_within_request(tracker, within, event, false);
    if (!status && thread->place && thread->place != ending)
        status = tt_tracked_advance(tracker, thread->place, event, TT_STEP_EVENT, false);
    if (!status && ending) {
        status = tt_tracked_advance(tracker, ending, event, TT_STEP_EVENT, true);
        thread->place = thread->place == ending ? 0 : thread->place;
        tt_tracked_remove(tracker, ending);
    }
    return !status && tt_event_opens_span(event) ? start_span(tracker, thread, event) : status;
}

int tt_follow_structure(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                        const struct tt_event *event) {
    bool arrives = event->kind == TT_EVENT_REQUEST_BEGIN || event->kind == TT_EVENT_REQUEST_ENTER;
    int status = arrives ? leave_unsaid(tracker, thread, event) : 0;
    if (status || tracker->rule->kind == TT_RULE_SPAN)
        return status ? status : follow_span(tracker, thread, event);
    if (!event->request)
        return 0;
    status = step_around(tracker, event);
    return status ? status : follow_own(tracker, event);
}
