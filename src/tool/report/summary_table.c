#include "report/summary_table.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "base/warn.h"

/* People get requests, spans and steps in tables of their own. Programs get one table, with the same columns
 * whatever the rows. */
struct layout {
    const struct tt_intern *counters;
    bool is_timeline, has_ipc, has_self, has_unfinished, has_histogram;
};

static void name_columns(struct tt_view *view, const struct layout *layout, enum tt_row_kind kind) {
    static const char *const figures[][2] = {{"count", "count"},   {"min", "min_ns"}, {"median", "median_ns"},
                                             {"mean", "mean_ns"},  {"p90", "p90_ns"}, {"p99", "p99_ns"},
                                             {"p99.9", "p999_ns"}, {"max", "max_ns"}, {"total", "total_ns"}};
    static const char *const since[] = {"since_median_ns", "since_min_ns", "since_max_ns", "since_mean_ns"};
    tt_view_column(view, layout->is_timeline ? "at" : NULL, NULL, TT_ALIGN_RIGHT);
    tt_view_column(view, NULL, "kind", TT_ALIGN_LEFT);
    tt_view_column(view, tt_row_kind_text(kind), "name", TT_ALIGN_LEFT);
    for (size_t i = 0; i < TT_COUNT(figures); i++)
        tt_view_column(view, figures[i][0], figures[i][1], TT_ALIGN_RIGHT);
    for (size_t i = 0; i < layout->counters->keys.count; i++) {
        const char *label = layout->counters->keys.items[i].bytes;
        char key[512];
        tt_snprintf(key, sizeof key, "%.500s_mean", label);
        tt_view_column(view, label, key, TT_ALIGN_RIGHT);
    }
    if (layout->has_ipc)
        tt_view_column(view, "IPC", "ipc", TT_ALIGN_RIGHT);
    if (layout->has_self)
        tt_view_column(view, "self", "self_ns", TT_ALIGN_RIGHT);
    if (layout->has_unfinished)
        tt_view_column(view, "unfinished", "unfinished", TT_ALIGN_RIGHT);
    for (size_t i = 0; layout->is_timeline && i < TT_COUNT(since); i++)
        tt_view_column(view, NULL, since[i], TT_ALIGN_RIGHT);
    if (layout->has_histogram)
        tt_view_column(view, "min … max", NULL, TT_ALIGN_LEFT);
}

/* Heights go by the square root, so that a rare slow mode shows beside the common one. */
static void add_histogram(struct tt_view *view, const struct tt_distribution *distribution) {
    enum { WIDTH = TT_DISTRIBUTION_BINS / 2 };
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double counts[WIDTH], most = 1;
    char text[WIDTH * 3 + 1] = "", *end = text;
    for (size_t i = 0; i < WIDTH; i++) {
        counts[i] = (double)distribution->bins[2 * i] + distribution->bins[2 * i + 1];
        most = counts[i] > most ? counts[i] : most;
    }
    for (size_t i = 0; i < WIDTH && distribution->min < distribution->max; i++)
        end = stpcpy(end, bars[(int)ceil(8 * sqrt(counts[i] / most))]);
    tt_table_text(&view->table, text);
}

static void add_figures(struct tt_view *view, const struct tt_distribution *time) {
    const tt_time before_mean[] = {time->min, time->median};
    const tt_time after_mean[] = {time->p90, time->p99, time->p999, time->max};
    if (!time->count) {
        for (size_t i = 0; i < TT_COUNT(before_mean) + TT_COUNT(after_mean) + 2; i++)
            tt_table_empty(&view->table);
        return;
    }
    for (size_t i = 0; i < TT_COUNT(before_mean); i++)
        tt_table_time(&view->table, before_mean[i]);
    tt_view_time(view, time->mean);
    for (size_t i = 0; i < TT_COUNT(after_mean); i++)
        tt_table_time(&view->table, after_mean[i]);
    tt_view_time(view, time->total);
}

static void add_row(struct tt_view *view, const struct layout *layout, const struct tt_summary_row *row) {
    struct tt_table *table = &view->table;
    bool is_span = row->kind == TT_ROW_SPAN;
    if (!view->is_for_people)
        tt_table_text(table, tt_row_kind_text(row->kind));
    else if (row->since)
        tt_table_time(table, row->since->median);
    tt_table_text(&view->table, row->name);
    tt_table_count(table, row->since ? row->since->count : row->time.count);
    add_figures(view, &row->time);
    for (size_t i = 0; i < layout->counters->keys.count; i++) {
        double mean = row->counter_means ? row->counter_means[i] : NAN;
        tt_table_number(table, mean, !view->is_for_people || (mean > 0 && mean < 1) ? 4 : mean < 1000);
    }
    if (layout->has_ipc)
        tt_table_number(table, row->ipc, view->is_for_people ? 2 : 4);
    if (layout->has_self)
        tt_view_time(view, is_span && row->time.count ? row->self : NAN);
    if (layout->has_unfinished)
        tt_table_number(table, row->kind != TT_ROW_STEP ? (double)row->unfinished : NAN, 0);
    if (row->since && !view->is_for_people) {
        tt_table_time(table, row->since->median);
        tt_table_time(table, row->since->min);
        tt_table_time(table, row->since->max);
        tt_view_time(view, row->since->mean);
    }
    if (layout->has_histogram)
        add_histogram(view, &row->time);
}

static void show_table(struct tt_view *view, struct layout layout, const struct tt_summary *summary,
                       size_t first, size_t end) {
    const struct tt_summary_row *rows = summary->rows.items;
    enum tt_row_kind kind = first < end ? rows[first].kind : TT_ROW_STEP;
    layout.has_self = view->is_for_people ? kind == TT_ROW_SPAN : !layout.is_timeline;
    layout.has_unfinished = !view->is_for_people && !layout.is_timeline;
    for (size_t i = first; i < end; i++)
        layout.has_unfinished |= rows[i].unfinished > 0;
    if (!tt_view_begin_table(view))
        return;
    static const char *const spare[] = {"min", "p90", "p99.9", "mean", "min … max", "max", NULL};
    view->table.fitting.spare = spare;
    name_columns(view, &layout, kind);
    for (size_t i = first; i < end; i++)
        add_row(view, &layout, &rows[i]);
    tt_view_end_table(view);
}

static void suggest_lines(const struct tt_summary *summary) {
    for (size_t i = 0; i < summary->rows.count; i++) {
        const struct tt_summary_row *row = &summary->rows.items[i];
        if (row->has_several_lines) {
            tt_warn("%ss named \"%.80s\" begin at several lines; --group-by line tells them apart",
                    tt_row_kind_text(row->kind), row->name);
            return;
        }
    }
}

void tt_summary_show(struct tt_view *view, const struct tt_summary *summary, const struct tt_trace *trace) {
    struct layout layout = {.counters = &trace->counters,
                            .is_timeline = summary->starts > 0,
                            .has_ipc = summary->has_ipc,
                            .has_histogram = view->is_for_people && view->is_terminal};
    const struct tt_summary_row *rows = summary->rows.items;
    size_t first = 0, end = 0, count = summary->rows.count;
    do {
        while (end < count && (!view->is_for_people || rows[end].kind == rows[first].kind))
            end++;
        if (first)
            tt_view_line(view, TT_STYLE_PLAIN, "");
        show_table(view, layout, summary, first, end);
    } while ((first = end) < count);
    if (view->is_for_people)
        suggest_lines(summary);
}

void tt_summary_report_notes(const struct tt_summary *summary) {
    if (summary->nameless_ends)
        tt_warn("unfinished: %" PRIu64 " span%s whose begin, and so whose name, is not in the trace",
                summary->nameless_ends, tt_plural(summary->nameless_ends));
    if (summary->nameless_requests)
        tt_warn("unfinished: %" PRIu64 " request%s whose begin, and so whose name, is not in the trace",
                summary->nameless_requests, tt_plural(summary->nameless_requests));
    if (!summary->rows.count && summary->events)
        tt_warn("there are no steps: a step needs two events of one thread, with no gap between them");
    else if (!summary->rows.count)
        tt_warn("there are no events; for samples and waits, use `timetrace slow` or `timetrace print`");
}
