#include "analyze/intervals.h"

#include <errno.h>

static bool are_one_line(const struct tt_site *a, const struct tt_site *b) {
    return a == b || (a->line == b->line && strcmp(a->file, b->file) == 0);
}

static int add_begin(const struct tt_intervals *intervals, enum tt_row_kind kind, int name,
                     const struct tt_site *site) {
    struct tt_gathered_row *row = name < 0 ? NULL : tt_rows_find(intervals->rows, kind, name, site);
    if (!row)
        return -ENOMEM;
    row->has_several_lines |= !are_one_line(site, row->site);
    row->unfinished++;
    return 0;
}

static int add_orphan(const struct tt_intervals *intervals, enum tt_row_kind kind,
                      const struct tt_event *end) {
    const struct tt_site *begin = end->site->begin;
    if (begin)
        return add_begin(intervals, kind,
                         tt_names_of(intervals->names, begin, end->arguments, end->arguments_size), begin);
    if (kind == TT_ROW_SPAN)
        intervals->summary->nameless_ends++;
    else
        intervals->summary->nameless_requests++;
    return 0;
}

static int end_span(const struct tt_intervals *intervals, const struct tt_span *span, tt_time duration) {
    if (span->is_kept)
        return 0;
    struct tt_gathered_row *row = tt_rows_find(intervals->rows, TT_ROW_SPAN, span->name, span->site);
    if (!row || tt_intervals_finish_span(row, span, duration))
        return -ENOMEM;
    /* Long spans are the likeliest to hold the recorder's work, so leaving those out would bias more. */
    return span->counts
               ? tt_rows_add_counts(intervals->rows, row, span->counts->counted, span->counts->values, true)
               : 0;
}

/* A request's mark is its name. */
static int end_request(const struct tt_intervals *intervals, const struct tt_event *end) {
    const struct tt_request *request = end->request;
    if (!request || !request->site)
        return add_orphan(intervals, TT_ROW_REQUEST, end);
    if (request->is_kept || !tt_event_closes_request(end))
        return 0;
    struct tt_gathered_row *row =
        tt_rows_find(intervals->rows, TT_ROW_REQUEST, (uint32_t)request->mark, request->site);
    if (!row)
        return -ENOMEM;
    row->unfinished--;
    return tt_samples_add(&row->time, tt_time_subtract(end->duration, request->overhead));
}

int tt_intervals_add(const struct tt_intervals *intervals, const struct tt_event *event, uint32_t name) {
    if (tt_event_opens_span(event)) {
        event->span->name = name;
        return add_begin(intervals, TT_ROW_SPAN, (int)name, event->site);
    }
    if (event->kind == TT_EVENT_END)
        return tt_event_closes_span(event) ? end_span(intervals, event->span, event->duration)
                                           : add_orphan(intervals, TT_ROW_SPAN, event);
    if (event->kind == TT_EVENT_REQUEST_BEGIN) {
        event->request->mark = name;
        return add_begin(intervals, TT_ROW_REQUEST, (int)name, event->site);
    }
    return event->kind == TT_EVENT_REQUEST_END ? end_request(intervals, event) : 0;
}
