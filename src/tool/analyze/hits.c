#include "analyze/hits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "read/source.h"
#include "ttrace/selections.h"

struct period {
    tt_time first, last;
    bool has_events;
};

static int find_period(struct period *period, struct tt_cursor *cursor) {
    int status = tt_cursor_start(cursor, 0);
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));
         period->has_events = true) {
        period->first = period->has_events ? period->first : event->time;
        period->last = period->has_events && period->last > event->time ? period->last : event->time;
    }
    return status ? status : tt_cursor_status(cursor);
}

/* When the thread's unbroken history begins, within the period. */
static tt_time start_of(const struct tt_thread *thread, struct period period) {
    tt_time start =
        thread->has_wrapped ? tt_process_time(thread->process, thread->history_ticks) : period.first;
    return start > period.first ? start : period.first;
}

static int count_events(struct tt_hits *hits, struct tt_cursor *cursor, struct period period) {
    int status = tt_cursor_start(cursor, 0);
    for (const struct tt_event *event; !status && (event = tt_cursor_next(cursor));) {
        struct tt_site_hits *row = tt_array_at(&hits->sites, event->site->index);
        if (!row)
            return -ENOMEM;
        tt_time start = start_of(event->thread, period);
        row->hits++;
        if (event->time >= start && period.last > start)
            row->per_second += 1e9 * TT_TIME_PER_NS / (double)tt_time_subtract(period.last, start);
    }
    return status ? status : tt_cursor_status(cursor);
}

static int compare_rows(const void *left, const void *right) {
    const struct tt_site *a = ((const struct tt_site_hits *)left)->site,
                         *b = ((const struct tt_site_hits *)right)->site;
    int order = strcmp(a->file, b->file);
    order = order ? order : (a->line > b->line) - (a->line < b->line);
    order = order ? order : strcmp(a->format, b->format);
    return order ? order : (int)a->kind - (int)b->kind;
}

/* One place has several sites if it is in a header, or is known from several processes or snapshots. */
static void join_twins(struct tt_hits *hits, const struct tt_trace *trace) {
    struct tt_site_hits *rows = hits->sites.items;
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < hits->sites.count; i++) {
        rows[i].site = trace->sites.items[i];
        if (tt_site_is_in_program(rows[i].site))
            rows[count++] = rows[i];
    }
    if (count)
        qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < count; i++) {
        if (kept && compare_rows(&rows[kept - 1], &rows[i]) == 0) {
            rows[kept - 1].hits += rows[i].hits;
            rows[kept - 1].per_second += rows[i].per_second;
        } else {
            rows[kept++] = rows[i];
        }
    }
    hits->sites.count = kept;
}

int tt_hits_count(struct tt_hits *hits, struct tt_cursor *cursor) {
    const struct tt_trace *trace = cursor->trace;
    struct period period = {0};
    *hits = (struct tt_hits){0};
    int status = find_period(&period, cursor);
    status = status ? status : count_events(hits, cursor, period);
    if (status || !tt_array_extend(&hits->sites, trace->sites.count))
        return status ? status : -ENOMEM;
    join_twins(hits, trace);
    hits->shortest = hits->covered = tt_time_subtract(period.last, period.first);
    for (size_t i = 0; i < trace->threads.count; i++) {
        tt_time start = start_of(trace->threads.items[i], period);
        hits->wrapped_threads += trace->threads.items[i]->has_wrapped;
        if (start < period.last && tt_time_subtract(period.last, start) < hits->shortest)
            hits->shortest = tt_time_subtract(period.last, start);
    }
    return 0;
}
