/* Requests from an event with one text to an event with another. */
#include "analyze/follow.h"

/* One event may end a request and start the next, as the top of a loop does. */
static int follow_thread(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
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

static int follow_id(struct tt_tracker *tracker, const struct tt_event *event, bool starts, bool ends) {
    struct tt_id_use *use = tt_array_at(&tracker->hindsight->id_uses, event->site->index);
    uint64_t id;
    if (!use)
        return -ENOMEM;
    if (!starts && !ends && use->is_unrelated)
        return 0;
    if (!tt_request_id_of(event, &id)) {
        tracker->hindsight->starts_with_no_id += starts && !tracker->hindsight->has_marks;
        return 0;
    }
    size_t place = tt_map_get(&tracker->places_by_id, id);
    if (!starts && !ends)
        count_use(tracker, use, event, place);
    if (!place) {
        if (!starts)
            return 0;
        place = tt_tracked_add(tracker);
        return place && !tt_map_set(&tracker->places_by_id, id, place)
                   ? tt_tracked_start(tracker, place, event, tracker->started++)
                   : -ENOMEM;
    }
    /* Its end may have been lost in a gap, and its id used again. */
    const struct tt_tracked_request *request = tt_tracked_at(tracker, place);
    bool is_cut = tracker->threads[request->walk.first_thread->index].gaps != request->first_threads_gaps;
    int status =
        !is_cut && (ends || !starts) ? tt_tracked_advance(tracker, place, event, TT_STEP_EVENT, ends) : 0;
    if (status || starts)
        return status ? status : tt_tracked_start(tracker, place, event, tracker->started++);
    if (ends || is_cut) {
        tt_map_remove(&tracker->places_by_id, id);
        tt_tracked_remove(tracker, place);
    }
    return 0;
}

int tt_follow_texts(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                    const struct tt_event *event) {
    int starts = tt_match_test(&tracker->from, event), ends = tt_match_test(&tracker->to, event);
    if (starts < 0 || ends < 0)
        return -ENOMEM;
    thread->is_at_ends |= starts || ends;
    if (!tracker->hindsight->has_marks) {
        tracker->hindsight->starts += starts;
        tracker->hindsight->ends += ends;
    }
    return tracker->rule->kind == TT_RULE_BY_ID ? follow_id(tracker, event, starts, ends)
                                                : follow_thread(tracker, thread, event, starts, ends);
}
