#include "analyze/summary.h"

#include <stdlib.h>

#include "analyze/intervals.h"
#include "analyze/match.h"
#include "analyze/routes.h"
#include "base/error.h"
#include "base/map.h"

struct timeline {
    uint64_t number; /* 0 until it starts, and after a gap */
    tt_time since;
};

/* The last line of the merged trace. */
struct line {
    const struct tt_thread *thread;
    tt_time time;
};

struct step {
    bool exists;
    bool follows_gap;
    tt_time time, overhead; /* the first leaves out the second */
    const struct tt_counts *counts;
};

struct job {
    struct tt_summary *summary;
    struct tt_summary_options options;
    struct tt_rows rows;
    struct timeline *timelines; /* by thread */

    struct tt_names names;
    struct tt_intervals intervals;

    struct line above;
    struct timeline merged_timeline;

    struct tt_match from;
    struct tt_map repeats;       /* timeline's owner and name -> its number and how often the name has come */
    struct tt_map timeline_rows; /* name and repeat -> row + 1 */
};

static inline struct step thread_step(const struct tt_event *event) {
    if (!(event->flags & TT_EVENT_HAS_STEP))
        return (struct step){.follows_gap = event->gap};
    return (struct step){.exists = true,
                         .time = tt_time_subtract(event->step, event->overhead),
                         .overhead = event->overhead,
                         .counts = event->counts};
}

static struct step merged_step(struct job *job, const struct tt_event *event) {
    struct line above = job->above;
    job->above = (struct line){event->thread, event->time};
    if (!above.thread || event->gap)
        return (struct step){.follows_gap = event->gap};
    if (above.thread == event->thread)
        return thread_step(event);
    return (struct step){.exists = true, .time = event->time - above.time};
}

static inline int add_step(struct job *job, struct tt_gathered_row *row, struct step step) {
    if (step.overhead)
        job->summary->overhead += (double)step.overhead;
    int status = tt_samples_add(&row->time, step.time);
    return status || !step.counts ? status
                                  : tt_rows_add_counts(&job->rows, row, step.counts->counted,
                                                       step.counts->values, !step.overhead);
}

static struct tt_gathered_row *timeline_row(struct job *job, const struct tt_event *event, uint32_t name,
                                            const struct timeline *timeline) {
    _Static_assert(TT_SUMMARY_MAX_REPEATS <= UINT16_MAX, "a repeat has 16 bits");
    uint64_t key = (uint64_t)(job->options.merged ? 0 : event->thread->index) << 32 | name;
    uint64_t seen = tt_map_get(&job->repeats, key);
    uint32_t repeat = seen >> 16 == timeline->number ? (uint16_t)seen : 0;
    repeat += repeat < TT_SUMMARY_MAX_REPEATS;
    if (tt_map_set(&job->repeats, key, timeline->number << 16 | repeat))
        return NULL;

    key = (uint64_t)repeat << 32 | name;
    size_t found = tt_map_get(&job->timeline_rows, key);
    if (found)
        return &job->rows.all.items[found - 1];
    struct tt_gathered_row *row =
        tt_rows_open(&job->rows, job->rows.all.count, TT_ROW_STEP, name, event->site);
    if (!row || tt_map_set(&job->timeline_rows, key, job->rows.all.count))
        return NULL;
    row->repeat = repeat;
    return row;
}

static int add_to_timeline(struct job *job, const struct tt_event *event) {
    bool is_merged = job->options.merged;
    bool is_top_line = is_merged && (!job->above.thread ||
                                     (event->gap == TT_GAP_NEW_TRACE && job->above.thread == event->thread));
    struct step step = is_merged ? merged_step(job, event) : thread_step(event);
    struct timeline *timeline = is_merged ? &job->merged_timeline : &job->timelines[event->thread->index];
    int starts = tt_match_test(&job->from, event);
    if (starts < 0)
        return starts;
    if (starts)
        *timeline = (struct timeline){.number = ++job->summary->starts};
    else if (step.follows_gap)
        timeline->number = 0;
    else
        timeline->since = tt_time_add(timeline->since, step.time);
    if (!timeline->number)
        return 0;

    int name = tt_names_of_event(&job->names, event);
    struct tt_gathered_row *row = name < 0 ? NULL : timeline_row(job, event, name, timeline);
    if (!row || tt_samples_add(&row->since, timeline->since))
        return -ENOMEM;
    /* The top line of a trace is printed as +0 ns, and PerfUtils' ttsum counts it so. */
    return step.exists || is_top_line ? add_step(job, row, step) : 0;
}

/* A step named "end NAME" is otherwise the last part of NAME, but this thread was not in the request. */
static int name_of_step(struct job *job, const struct tt_event *event, int name) {
    bool has_waited = event->kind == TT_EVENT_REQUEST_END && event->flags & TT_EVENT_FROM_QUEUE;
    return has_waited ? tt_names_with_prefix(&job->names, "waiting to ", name) : name;
}

__attribute__((noinline)) static int add_event(struct job *job, const struct tt_event *event) {
    if (event->flags & TT_EVENT_KEPT) {
        job->summary->kept++;
        job->timelines[event->thread->index].number = 0;
        return 0;
    }
    if (job->options.from)
        return add_to_timeline(job, event);

    int name = tt_names_of_event(&job->names, event);
    if (name < 0)
        return name;
    struct step step = job->options.merged ? merged_step(job, event) : thread_step(event);
    if (step.exists) {
        int step_name = name_of_step(job, event, name);
        struct tt_gathered_row *row =
            step_name < 0 ? NULL : tt_rows_find(&job->rows, TT_ROW_STEP, step_name, event->site);
        if (!row || add_step(job, row, step))
            return -ENOMEM;
    }
    return tt_intervals_add(&job->intervals, event, name);
}

static int add_events(struct job *job, struct tt_cursor *cursor) {
    bool has_routes = !job->options.from && !job->options.merged && !cursor->trace->counters.keys.count;
    struct tt_routes routes = {0};
    int status = 0;
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));) {
        const struct tt_route *route = tt_routes_find(&routes, event);
        job->summary->events++;
        if (route)
            status = tt_route_follow(route, event);
        else if (!(status = add_event(job, event)) && has_routes)
            status = tt_routes_learn(&routes, &job->rows, &job->names, event);
    }
    free(routes.by_site.items);
    return status;
}

static int gather(struct job *job, struct tt_cursor *cursor) {
    const struct tt_trace *trace = cursor->trace;
    const struct tt_summary_options *options = &job->options;
    int status = add_events(job, cursor);
    if (!status)
        status = tt_cursor_status(cursor);
    if (!status && !options->from)
        status = tt_cursor_note_faults(cursor);
    return status ? status : tt_rows_finish(&job->rows, trace, job->summary);
}

int tt_summary_make(struct tt_summary *summary, struct tt_cursor *cursor,
                    const struct tt_summary_options *options) {
    *summary = (struct tt_summary){0};
    const struct tt_trace *trace = cursor->trace;
    int status = tt_cursor_start(cursor, 0);
    if (status)
        return status;
    struct job job = {.summary = summary, .options = *options};
    job.rows =
        (struct tt_rows){.names = &job.names.texts, .counters = &trace->counters, .options = &job.options};
    job.intervals = (struct tt_intervals){&job.rows, &job.names, summary};
    if (!(job.timelines = calloc(trace->threads.count + 1, sizeof *job.timelines)))
        return tt_error_no_memory();
    status = tt_names_open(&job.names, cursor->trace, &options->grouping);
    if (!status && options->from)
        status = tt_match_open(&job.from, options->from);
    if (!status)
        status = gather(&job, cursor);
    free(job.timelines);
    tt_rows_free(&job.rows);
    tt_names_close(&job.names);
    tt_match_close(&job.from);
    tt_map_free(&job.repeats);
    tt_map_free(&job.timeline_rows);
    return status;
}
