#include "analyze/tracker.h"

#include <stdlib.h>

#include "analyze/follow.h"

static inline int apply_rule(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                             const struct tt_event *event) {
    return tracker->rule->kind == TT_RULE_THREAD || tracker->rule->kind == TT_RULE_BY_ID
               ? tt_follow_texts(tracker, thread, event)
               : tt_follow_structure(tracker, thread, event);
}

__attribute__((noinline)) static int follow_any(struct tt_tracker *tracker, struct tt_tracked_thread *thread,
                                                const struct tt_event *event) {
    if (tt_walked_thread_see(&thread->walked, event, tracker->rule->kind != TT_RULE_THREAD))
        return -ENOMEM;
    if (tt_event_is_layer(event))
        return 0;
    if (tracker->gathers_holes && tt_holes_see(&tracker->hindsight->holes, event))
        return -ENOMEM;
    if (event->gap) {
        thread->gaps++;
        if (thread->place)
            tt_tracked_remove(tracker, thread->place);
        thread->place = 0;
    }
    return apply_rule(tracker, thread, event);
}

int tt_tracker_follow(struct tt_tracker *tracker, const struct tt_event *event) {
    if (tracker->gathers_spans)
        return tt_event_opens_span(event) || tt_event_closes_span(event) ? tt_gather_span(tracker, event) : 0;
    struct tt_tracked_thread *thread = &tracker->threads[event->thread->index];
    /* Neither a layer, nor an event that is its thread's first or follows a gap, has a step. */
    if (!(event->flags & TT_EVENT_HAS_STEP) || event->overhead || event->off_cpu)
        return follow_any(tracker, thread, event);
    thread->walked.events++;
    if (tracker->gathers_holes)
        tt_holes_see_step(&tracker->hindsight->holes, event);
    return apply_rule(tracker, thread, event);
}

struct tt_tracker *tt_tracker_open(const struct tt_trace *trace, const struct tt_rule *rule,
                                   struct tt_hindsight *hindsight, tt_step_visitor *visit_step,
                                   void *context) {
    struct tt_tracker *tracker = malloc(sizeof *tracker);
    if (!tracker) {
        (void)tt_error_no_memory();
        return NULL;
    }
    size_t count = trace->threads.count;
    *tracker = (struct tt_tracker){rule,
                                   hindsight,
                                   visit_step,
                                   context,
                                   .gathers_spans = !hindsight->has_marks && rule->kind == TT_RULE_SPAN,
                                   .gathers_holes = !hindsight->has_marks && rule->kind != TT_RULE_THREAD,
                                   .threads = calloc(count + 1, sizeof *tracker->threads),
                                   .takes_part = calloc(count + 1, sizeof *tracker->takes_part)};
    int status = tracker->threads && tracker->takes_part ? 0 : tt_error_no_memory();
    tracker->thread_count = status ? 0 : count;
    if (!status && rule->words.span)
        status = tt_match_open_span(&tracker->from, rule->words.span, trace, rule->at_run_time);
    if (!status && rule->words.from)
        status =
            tt_match_open(&tracker->from, rule->words.from) | tt_match_open(&tracker->to, rule->words.to);
    if (status)
        tt_tracker_close(tracker);
    return status ? NULL : tracker;
}

void tt_tracker_close(struct tt_tracker *tracker) {
    if (!tracker)
        return;
    struct tt_hindsight *hindsight = tracker->hindsight;
    if (!hindsight->has_marks && tracker->takes_part)
        tt_holes_join(&hindsight->holes, tracker->takes_part);
    for (size_t i = 0; i < hindsight->id_uses.count; i++) {
        struct tt_id_use *use = &hindsight->id_uses.items[i];
        use->misses += use->pending_at != hindsight->starts + hindsight->ends ? use->misses_pending : 0;
        use->misses_pending = 0;
    }
    for (size_t i = 0; i < tracker->thread_count; i++)
        tt_walked_thread_free(&tracker->threads[i].walked);
    free(tracker->threads);
    free(tracker->takes_part);
    free(tracker->requests.items);
    free(tracker->free_places.items);
    tt_map_free(&tracker->places_by_id);
    tt_map_free(&tracker->names_seen);
    tt_match_close(&tracker->from);
    tt_match_close(&tracker->to);
    free(tracker);
}

void tt_hindsight_free(struct tt_hindsight *hindsight) {
    free(hindsight->marks.items);
    free(hindsight->id_uses.items);
    free(hindsight->names.items);
    free(hindsight->nestings.items);
    tt_holes_free(&hindsight->holes);
    *hindsight = (struct tt_hindsight){0};
}

int tt_track_requests(struct tt_cursor *cursor, const struct tt_rule *rule, struct tt_hindsight *hindsight,
                      tt_step_visitor *visit_step, void *context) {
    int status = tt_cursor_start(cursor, TT_CURSOR_LAYERS | tt_rule_cursor_options(rule));
    struct tt_tracker *tracker =
        status ? NULL : tt_tracker_open(cursor->trace, rule, hindsight, visit_step, context);
    if (!tracker)
        return status ? status : -ENOMEM;
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));)
        status = tt_tracker_follow(tracker, event);
    tt_tracker_close(tracker);
    return status ? status : tt_cursor_status(cursor);
}
