#include "analyze/slow.h"

#include <errno.h>
#include <stdlib.h>

#include "analyze/comparison.h"
#include "analyze/culprit.h"
#include "analyze/meanwhile.h"
#include "analyze/profiler.h"
#include "analyze/verdict.h"
#include "base/error.h"
#include "read/wall.h"

static int list_requests(struct tt_slow *slow) {
    const struct tt_latencies *found = slow->found;
    if (!tt_array_reserve(&slow->requests, found->count))
        return -ENOMEM;
    for (size_t i = 0; i < found->count; i++)
        if (tt_mark_counts(found->hindsight.marks.items[i]))
            slow->requests.items[slow->requests.count++] = tt_latencies_at(found, i);
    return 0;
}

/* Whether the trace shows more of a request than its program's own trace points. */
static bool sees_inside(const struct tt_trace *trace) {
    for (size_t i = 0; i < trace->processes.count; i++)
        if (trace->processes.items[i]->has_samples || trace->processes.items[i]->has_waits)
            return true;
    for (size_t i = 0; i < trace->sites.count; i++)
        if (trace->sites.items[i]->is_function)
            return true;
    return false;
}

/* A span may hold what is spread over its steps. */
static bool has_spans_inside(const struct tt_slow *slow) {
    for (size_t i = 0; i < slow->steps.count; i++)
        if (slow->steps.items[i].kind == TT_STEP_EVENT && slow->steps.items[i].site->kind == TT_EVENT_BEGIN)
            return true;
    return false;
}

static int analyze(struct tt_slow *slow, struct tt_classes *classes, struct tt_cursor *cursor,
                   struct tt_latencies *found, bool wants_profile) {
    cursor->activity = "comparing steps";
    int status = tt_compare_steps(slow, classes, cursor, found);
    if (status)
        return status;
    tt_verdict_judge(slow, classes);
    cursor->activity = "looking at other threads";
    status = tt_look_at_meanwhile(slow, classes, cursor);
    tt_verdict_weigh_activities(slow);
    bool is_open = slow->verdict >= TT_SLOW_ORDINARY && slow->verdict < TT_SLOW_PREEMPTED;
    if (status || slow->verdict <= TT_SLOW_TANGLED ||
        !(sees_inside(cursor->trace) || ((wants_profile || is_open) && has_spans_inside(slow))))
        return status;
    cursor->activity = "looking inside steps";
    status = tt_make_profile(slow, classes, cursor, found);
    return status ? status : tt_find_culprit(slow);
}

static void find_times_of_day(struct tt_slow *slow, const struct tt_trace *trace) {
    slow->slowest.wall_ns = tt_wall_time_of_trace(trace, slow->slowest.request.start);
    for (size_t i = 0; i < slow->worst.count; i++) {
        struct tt_worst_request *worst = &slow->worst.items[i];
        if (worst->events.count)
            worst->wall_ns = tt_wall_time(worst->events.items[0].thread->process, worst->request.start);
    }
}

static int make(struct tt_slow *slow, struct tt_cursor *cursor, struct tt_latencies *found, int group,
                const struct tt_slow_options *options, bool skips_outliers) {
    struct tt_trace *trace = cursor->trace;
    *slow = (struct tt_slow){.found = found,
                             .counters = &trace->counters,
                             .group = group == TT_ALL_GROUPS ? NULL : tt_names_text(&found->names, group),
                             .percentile = options->percentile,
                             .is_recent_only = found->has_wrapped};
    struct tt_classes classes = {0};
    const char *activity = cursor->activity;
    int status = tt_names_open(&slow->names, trace, NULL);
    status = status ? status
                    : tt_classes_make(&classes, slow,
                                      (struct tt_class_options){group, options->worst, sees_inside(trace),
                                                                skips_outliers});
    status = status ? status : analyze(slow, &classes, cursor, found, options->wants_profile);
    status = status || !options->lists_requests ? status : list_requests(slow);
    cursor->activity = activity;
    find_times_of_day(slow, trace);
    tt_classes_free(&classes);
    return status;
}

static bool may_hide_a_cause(const struct tt_slow *slow) {
    bool is_explained = slow->cause_count || slow->verdict == TT_SLOW_STEP;
    return slow->verdict >= TT_SLOW_ORDINARY && slow->outliers &&
           slow->slow_count - slow->outliers >= TT_SLOW_ENOUGH &&
           (!is_explained || slow->incidents < TT_SINGLE_INCIDENT);
}

static bool names_another_cause(const struct tt_slow *rest, const struct tt_slow *slow) {
    return rest->verdict == TT_SLOW_INSIDE &&
           (!slow->cause_count ||
            strcmp(rest->causes[0].suspect.frame->name, slow->causes[0].suspect.frame->name) != 0);
}

static void free_parts(struct tt_slow *slow) {
    for (size_t i = 0; i < slow->worst.count; i++) {
        struct tt_worst_request *worst = &slow->worst.items[i];
        for (size_t j = 0; j < worst->events.count; j++)
            free(worst->events.items[j].message);
        free(worst->events.items);
    }
    for (size_t i = 0; i < slow->steps.count; i++)
        free(slow->steps.items[i].counters);
    free(slow->worst.items);
    free(slow->steps.items);
    free(slow->requests.items);
    free(slow->profile.frames.items);
    free(slow->suspects.items);
    tt_names_close(&slow->names);
    tt_intern_free(&slow->made_names);
    *slow = (struct tt_slow){0};
}

static void forget_rest(struct tt_slow *slow) {
    if (slow->rest)
        free_parts(slow->rest);
    free(slow->rest);
    slow->rest = NULL;
}

int tt_slow_make(struct tt_slow *slow, struct tt_cursor *cursor, struct tt_latencies *found, int group,
                 const struct tt_slow_options *options) {
    int status = make(slow, cursor, found, group, options, false);
    if (status || !may_hide_a_cause(slow) || !sees_inside(cursor->trace))
        return status;
    if (!(slow->rest = malloc(sizeof *slow->rest)))
        return tt_error_no_memory();
    status = make(slow->rest, cursor, found, group,
                  &(struct tt_slow_options){.percentile = options->percentile}, true);
    if (status || !names_another_cause(slow->rest, slow))
        forget_rest(slow);
    return status;
}

void tt_slow_free(struct tt_slow *slow) {
    forget_rest(slow);
    free_parts(slow);
}
