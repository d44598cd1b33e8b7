/* Requests from an event with one text to an event with another. */
#include "analyze/follow.h"

/* One event may end a request and start the next, as the top of a loop does. */
__attribute__((noinline)) static int follow_thread(struct tt_tracker *tracker,
                                                   struct tt_tracked_thread *thread,
                                                   const struct tt_event *event, bool starts, bool ends) {
    int status = thread->place && (ends || !starts)
                     ? tt_tracked_advance(tracker, thread->place, event, TT_STEP_EVENT, ends)
                     : 0;
    if (status)
        return status;
    if (starts) {
        thread->place = thread->place ? thread->place : tt_tracked_add(tracker);
        return thread->place ? tt_tracked_start(tracker, thread->place, event, tracker->started++) : -ENOMEM;
    }
    if (thread->place && ends) {
        tt_tracked_remove(tracker, thread->place);
        thread->place = 0;
    }
    return 0;
}

/* Misses from before the first request or after the last say nothing: other threads' histories may be longer.
 */
static void count_use(struct tt_tracker *tracker, struct tt_id_use *use, const struct tt_event *event,
                      bool is_hit) {
    if (tracker->hindsight->has_marks || !tracker->started || event->flags & TT_EVENT_KEPT)
        return;
    uint64_t requests_seen = tracker->hindsight->starts + tracker->hindsight->ends;
    if (use->pending_at != requests_seen) {
        use->misses += use->misses_pending;
        use->misses_pending = 0;
        use->pending_at = requests_seen;
    }
    use->hits += is_hit;
    use->misses_pending += !is_hit;
    use->is_on_known_thread |= is_hit && tracker->threads[event->thread->index].is_at_ends;
}

/* A thread's next event is usually in the same request as its last. Returns 0 if none is open. */
static inline size_t find_by_id(const struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                                uint64_t id) {
    const struct tt_tracked_request *latest = thread->latest ? tt_tracked_at(tracker, thread->latest) : NULL;
    if (!latest || latest->id != id || !latest->has_id)
        thread->latest = tt_map_get(&tracker->places_by_id, id);
    return thread->latest;
}

static int open_by_id(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                      const struct tt_event *event, uint64_t id) {
    size_t place = thread->latest = tt_tracked_add(tracker);
    if (!place || tt_map_set(&tracker->places_by_id, id, place))
        return -ENOMEM;
    tt_tracked_at(tracker, place)->has_id = true;
    tt_tracked_at(tracker, place)->id = id;
    return tt_tracked_start(tracker, place, event, tracker->started++);
}

static void close_by_id(struct tt_tracker *tracker, size_t place) {
    tt_map_remove(&tracker->places_by_id, tt_tracked_at(tracker, place)->id);
    tt_tracked_remove(tracker, place);
}

/* Its end may have been lost in a gap, and its id used again. */
static inline bool is_cut(const struct tt_tracker *tracker, size_t place) {
    const struct tt_tracked_request *request = tt_tracked_at(tracker, place);
    return tracker->threads[request->walk.first_thread->index].gaps != request->first_threads_gaps;
}

/* For an event that neither starts nor ends a request. */
static inline int follow_id_within(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                                   const struct tt_event *event) {
    struct tt_id_use *use = tt_array_at(&tracker->hindsight->id_uses, event->site->index);
    uint64_t id;
    if (!use)
        return -ENOMEM;
    if (use->is_unrelated || !tt_request_id_of(event, &id))
        return 0;
    size_t place = find_by_id(tracker, thread, id);
    count_use(tracker, use, event, place);
    if (place && !is_cut(tracker, place))
        return tt_tracked_advance(tracker, place, event, TT_STEP_EVENT, false);
    if (place)
        close_by_id(tracker, place);
    return 0;
}

static inline int follow_id_at_ends(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                                    const struct tt_event *event, bool starts, bool ends) {
    uint64_t id;
    if (!tt_request_id_of(event, &id)) {
        tracker->hindsight->starts_with_no_id += starts && !tracker->hindsight->has_marks;
        return 0;
    }
    size_t place = find_by_id(tracker, thread, id);
    if (!place)
        return starts ? open_by_id(tracker, thread, event, id) : 0;
    int status =
        ends && !is_cut(tracker, place) ? tt_tracked_advance(tracker, place, event, TT_STEP_EVENT, true) : 0;
    if (status || starts)
        return status ? status : tt_tracked_start(tracker, place, event, tracker->started++);
    close_by_id(tracker, place);
    return 0;
}

int tt_follow_texts(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                    const struct tt_event *event) {
    int starts = tt_match_test(&tracker->from, event), ends = tt_match_test(&tracker->to, event);
    bool is_by_id = tracker->rule->kind == TT_RULE_BY_ID;
    if (!starts && !ends)
        return is_by_id ? follow_id_within(tracker, thread, event)
                        : follow_thread(tracker, thread, event, false, false);
    if (starts < 0 || ends < 0)
        return -ENOMEM;
    thread->is_at_ends = true;
    if (!tracker->hindsight->has_marks) {
        tracker->hindsight->starts += starts;
        tracker->hindsight->ends += ends;
    }
    return is_by_id ? follow_id_at_ends(tracker, thread, event, starts, ends)
                    : follow_thread(tracker, thread, event, starts, ends);
}
