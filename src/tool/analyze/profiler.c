#include "analyze/profiler.h"

#include <stdlib.h>

#include "analyze/comparison.h"
#include "analyze/ledger.h"
#include "base/error.h"
#include "read/source.h"

enum { PROFILED = TT_TYPICAL | TT_SLOW | TT_NEARLY_TYPICAL };

struct job {
    struct tt_slow *slow;
    const uint8_t *classes; /* by request */
    struct tt_ledger ledger;
    bool *has_ended; /* by request */
    size_t oldest;   /* of the requests to be profiled that have not ended */
    tt_time horizon; /* its start: nothing earlier is needed */

    /* Spans nest within their request, or outside any within their thread. Each path is a frame. */
    uint32_t *own_paths;         /* by thread */
    struct tt_map request_paths; /* by the request's address */
    bool opens_request;          /* the event at hand begins a span that counts as a request */
};

static void move_horizon(struct job *job) {
    const struct tt_latencies *found = job->slow->found;
    while (job->oldest < found->count &&
           (job->has_ended[job->oldest] || !(job->classes[job->oldest] & PROFILED)))
        job->oldest++;
    job->horizon = job->oldest < found->count ? tt_packed_at(&found->starts, job->oldest) : TT_TIME_LIMIT;
}

static int rank_of(struct tt_slow *slow, const struct tt_request_step *step) {
    int key = tt_key_of_step(&slow->names, step);
    for (size_t i = 0; i < slow->steps.count && i < TT_OTHER_STEP; i++)
        if ((int)slow->steps.items[i].key == key)
            return (int)i;
    return key < 0 ? key : TT_OTHER_STEP;
}

static int charge_step(void *context, const struct tt_request_step *step) {
    struct job *job = context;
    struct tt_slow *slow = job->slow;
    uint8_t class = step->number < slow->found->count ? job->classes[step->number] : 0;
    if (!(class & PROFILED))
        return TT_SKIP_REQUEST;
    if (!step->before) {
        job->opens_request = slow->found->rule.kind == TT_RULE_SPAN;
        return 0;
    }
    const struct tt_thread *thread = step->event->thread;
    tt_time end = tt_time_add(step->time_before, step->step);
    struct tt_claim claim = {.weight = class & TT_TYPICAL ? 1 / (double)slow->typical_count : 0,
                             .is_queued = step->kind == TT_STEP_QUEUE ||
                                          (thread != step->thread_before && !step->is_concurrent),
                             .ready = tt_request_step_ready(step)};
    slow->profile.has_samples |= thread->process->has_samples;
    slow->profile.has_waits |= thread->process->has_waits;
    if (class & TT_TYPICAL || (class & TT_NEARLY_TYPICAL && thread->process->has_samples))
        tt_ledger_charge(&job->ledger, &claim, thread, step->time_before, end);
    if (class & TT_SLOW) {
        int rank = rank_of(slow, step);
        if (rank < 0)
            return rank;
        claim.weight = 1 / (double)slow->slow_count;
        claim.is_slow = true;
        claim.band = tt_band_of(tt_packed_at(&slow->found->latencies, step->number));
        claim.step = (uint8_t)rank;
        job->ledger.estimate.bands[claim.band].requests += step->is_last;
        tt_ledger_charge(&job->ledger, &claim, thread, step->time_before, end);
    }
    if (step->is_last) {
        job->has_ended[step->number] = true;
        move_horizon(job);
    }
    return job->ledger.tree.status;
}

/* The event's depth tells how many spans are left, whichever way the others ended. */
static int follow_spans(struct job *job, const struct tt_event *event) {
    struct tt_tree *tree = &job->ledger.tree;
    uintptr_t request = (uintptr_t)event->request;
    if (request && (event->kind == TT_EVENT_REQUEST_BEGIN || event->kind == TT_EVENT_REQUEST_END))
        tt_map_remove(&job->request_paths, request);
    if (event->kind == TT_EVENT_REQUEST_LEAVE || event->kind == TT_EVENT_REQUEST_END)
        request = 0;
    uint32_t *own = &job->own_paths[event->thread->index];
    uint32_t path = request ? (uint32_t)tt_map_get(&job->request_paths, request) : *own, before = path;
    while (!tt_event_marks_request(event) && tt_tree_at(tree, path)->depth > event->depth)
        path = tt_tree_at(tree, path)->parent;
    if (tt_event_deepens(event)) {
        int name = tt_names_of_event(&job->slow->names, event);
        if (name < 0)
            return name;
        for (uint32_t outer = job->opens_request ? path : 0; outer; outer = tt_tree_at(tree, outer)->parent)
            tt_tree_at(tree, outer)->is_around = true;
        path = tt_tree_span(tree, path, event->site, tt_names_text(&job->slow->names, name));
    }
    if (!request)
        *own = path;
    else if (path != before && !path)
        tt_map_remove(&job->request_paths, request);
    else if (path != before && tt_map_set(&job->request_paths, request, path))
        return -ENOMEM;
    return tt_history_set_path(&job->ledger.histories[event->thread->index], event->time, path, job->horizon);
}

static int take_event(struct job *job, struct tt_tracker *tracker, const struct tt_event *event) {
    job->opens_request = false;
    int status = tt_tracker_follow(tracker, event);
    if (status || !tt_event_is_layer(event))
        return status ? status : follow_spans(job, event);
    if (event->kind == TT_EVENT_SAMPLE && (double)event->duration > job->slow->profile.sample_period)
        job->slow->profile.sample_period = (double)event->duration;
    return tt_history_add_layer(&job->ledger.histories[event->thread->index], event, job->horizon);
}

static int read_trace(struct job *job, struct tt_cursor *cursor, struct tt_latencies *found) {
    unsigned options = TT_CURSOR_LAYERS | tt_rule_cursor_options(&found->rule);
    int status =
        (found->has_unended_spans ? tt_cursor_start_with_hindsight : tt_cursor_start)(cursor, options);
    struct tt_tracker *tracker =
        status ? NULL : tt_tracker_open(cursor->trace, &found->rule, &found->hindsight, charge_step, job);
    if (!tracker)
        return status ? status : -ENOMEM;
    move_horizon(job);
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));)
        status = take_event(job, tracker, event);
    tt_tracker_close(tracker);
    return status ? status : tt_cursor_status(cursor);
}

int tt_make_profile(struct tt_slow *slow, const struct tt_classes *classes, struct tt_cursor *cursor,
                    struct tt_latencies *found) {
    size_t threads = cursor->trace->threads.count;
    struct job job = {slow, classes->by_request,
                      .ledger.histories = calloc(threads + 1, sizeof *job.ledger.histories),
                      .has_ended = calloc(found->count + 1, sizeof *job.has_ended),
                      .own_paths = calloc(threads + 1, sizeof *job.own_paths)};
    struct tt_tree *tree = &job.ledger.tree;
    tt_tree_open(tree, &slow->profile);
    bool has_memory = job.ledger.histories && job.has_ended && job.own_paths && !tree->status;
    int status = has_memory ? read_trace(&job, cursor, found) : tt_error_no_memory();
    if (!status) {
        tt_estimate_settle(&job.ledger.estimate, tree);
        status = tt_tree_finish(tree);
    }
    if (!status && tree->is_full)
        status = tt_trace_note(cursor->trace, TT_NOTE_INFO,
                               "there are more than %d different paths of calls and spans; the time of later "
                               "ones is counted as their callers'",
                               TT_MOST_FRAMES);
    for (size_t i = 0; job.ledger.histories && i < threads; i++)
        tt_history_free(&job.ledger.histories[i]);
    tt_tree_close(tree);
    tt_estimate_free(&job.ledger.estimate);
    tt_map_free(&job.request_paths);
    free(job.ledger.histories);
    free(job.has_ended);
    free(job.own_paths);
    return status;
}
