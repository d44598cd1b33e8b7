/* The table of spans and steps. All its histograms share one axis, so that rows can be compared by eye. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "report/axis.h"
#include "report/html.h"
#include "report/report.h"

enum { PLOT_WIDTH = 210, PLOT_HEIGHT = 22, PLOT_MARGIN = 14, PLOT_TICKS = 4 };

struct shown_row {
    const struct tt_summary_row *row;
};

static int compare_totals(const void *left, const void *right) {
    const struct tt_summary_row *a = ((const struct shown_row *)left)->row;
    const struct tt_summary_row *b = ((const struct shown_row *)right)->row;
    if (a->time.total != b->time.total)
        return a->time.total < b->time.total ? 1 : -1;
    return (a > b) - (a < b);
}

static struct tt_axis shared_axis(const struct shown_row *rows, size_t count) {
    double low = INFINITY, high = 0;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].row->time.count) {
            low = fmin(low, (double)rows[i].row->time.min);
            high = fmax(high, (double)rows[i].row->time.max);
        }
    }
    return tt_axis_logarithmic(fmin(low, high), high, PLOT_MARGIN, PLOT_WIDTH - PLOT_MARGIN, PLOT_TICKS);
}

static void write_histogram(const struct tt_distribution *time, const struct tt_axis *axis,
                            struct tt_output *html) {
    tt_output_printf(html, "<svg width=%d height=%d aria-hidden=true><path class=grid d=\"", PLOT_WIDTH,
                     PLOT_HEIGHT);
    for (int i = 0; i < axis->tick_count; i++)
        tt_output_printf(html, "M%.0f 0v%d", tt_axis_place(axis, axis->ticks[i]), PLOT_HEIGHT);
    tt_output_string(html, "\"/><path class=calm d=\"");
    /* Not fmax(), on which gcc 12's vectoriser for aarch64 crashes here. */
    double most = 1;
    for (int bin = 0; bin < TT_DISTRIBUTION_BINS; bin++)
        most = time->bins[bin] > most ? time->bins[bin] : most;
    for (int bin = 0; bin < TT_DISTRIBUTION_BINS; bin++) {
        if (!time->bins[bin])
            continue;
        double left = tt_axis_place(axis, tt_distribution_edge(time, bin));
        double width = fmax(tt_axis_place(axis, tt_distribution_edge(time, bin + 1)) - left, 1.5);
        /* A root, and a least height, keep a lone outlier in sight. */
        double height = 2 + (PLOT_HEIGHT - 2) * sqrt(time->bins[bin] / most);
        tt_output_printf(html, "M%.1f %dv-%.0fh%.1fV%dz", left, PLOT_HEIGHT, height, width, PLOT_HEIGHT);
    }
    tt_output_string(html, "\"/></svg>");
}

struct columns {
    struct tt_axis axis;
    size_t counters;
    bool has_ipc, has_spans, has_unfinished;
};

static void write_head(const struct tt_trace *trace, const struct columns *columns, struct tt_output *html) {
    static const char *const figures[] = {"Count", "Min", "Median", "Mean", "p90", "p99", "p99.9", "Max"};
    tt_output_string(html, "<table><thead><tr>");
    tt_html_sort_header(html, TT_COLUMN_TEXT, "Kind");
    tt_html_sort_header(html, TT_COLUMN_TEXT, "Name");
    tt_output_printf(html, "<th><svg width=%d height=16 role=img aria-label=Distribution>", PLOT_WIDTH);
    for (int i = 0; i < columns->axis.tick_count; i++) {
        double tick = columns->axis.ticks[i];
        tt_output_printf(html, "<text class=middle x=%.0f y=12>", tt_axis_place(&columns->axis, tick));
        tt_axis_label(html, tick);
        tt_output_string(html, "</text>");
    }
    tt_output_string(html, "</svg>");
    for (size_t i = 0; i < TT_COUNT(figures); i++)
        tt_html_sort_header(html, TT_COLUMN_NUMBER, figures[i]);
    tt_output_string(html, "<th aria-sort=descending><button>Total</button>");
    if (columns->has_spans)
        tt_html_sort_header(html, TT_COLUMN_NUMBER, "Self");
    if (columns->has_unfinished)
        tt_html_sort_header(html, TT_COLUMN_NUMBER, "Unfinished");
    for (size_t i = 0; i < columns->counters; i++)
        tt_html_sort_header(html, TT_COLUMN_NUMBER, trace->counters.keys.items[i].bytes);
    if (columns->has_ipc)
        tt_html_sort_header(html, TT_COLUMN_NUMBER, "IPC");
    tt_output_string(html, "<tbody>\n");
}

static void write_row(const struct tt_summary_row *row, const struct columns *columns,
                      struct tt_output *html) {
    const struct tt_distribution *time = &row->time;
    tt_output_printf(html, "<tr><td class=\"text none\">%s<td class=name>", tt_row_kind_text(row->kind));
    tt_html_name(html, row->name, row->site);
    tt_output_string(html, "<td>");
    write_histogram(time, &columns->axis, html);
    tt_html_count_cell(html, time->count);
    const double figures[] = {(double)time->min, (double)time->median, time->mean,        (double)time->p90,
                              (double)time->p99, (double)time->p999,   (double)time->max, time->total};
    for (size_t i = 0; i < TT_COUNT(figures); i++)
        tt_html_time_cell(html, time->count ? figures[i] : NAN);
    if (columns->has_spans)
        tt_html_time_cell(html, row->kind == TT_ROW_SPAN && time->count ? row->self : NAN);
    if (columns->has_unfinished)
        tt_html_count_cell(html, row->unfinished);
    for (size_t i = 0; i < columns->counters; i++)
        tt_html_number_cell(html, row->counter_means ? row->counter_means[i] : NAN);
    if (columns->has_ipc)
        tt_html_number_cell(html, row->ipc);
    tt_output_char(html, '\n');
}

static void write_table(const struct tt_report *report, const struct shown_row *rows, size_t count,
                        struct tt_output *html) {
    struct columns columns = {.axis = shared_axis(rows, count),
                              .counters = report->trace->counters.keys.count,
                              .has_ipc = report->summary->has_ipc};
    for (size_t i = 0; i < count; i++) {
        columns.has_spans |= rows[i].row->kind == TT_ROW_SPAN;
        columns.has_unfinished |= rows[i].row->unfinished > 0;
    }
    tt_output_printf(html,
                     "<p class=hint>A step is the time from a thread's previous event to the one named. "
                     "Histograms share a logarithmic axis; a bar's height is the root of its count.%s "
                     "Click a heading to sort.</p>",
                     columns.counters ? " Counters are means." : "");
    write_head(report->trace, &columns, html);
    for (size_t i = 0; i < count; i++)
        write_row(rows[i].row, &columns, html);
    tt_output_string(html, "</table>");
}

static void write_remark(struct tt_output *html, const char *remark, uint64_t count) {
    if (!count)
        return;
    tt_output_printf(html, "<p class=hint>%s: ", remark);
    tt_html_count(html, count);
    tt_output_string(html, ".</p>");
}

int tt_report_summary(const struct tt_report *report, struct tt_output *html) {
    const struct tt_summary *summary = report->summary;
    struct shown_row *rows = calloc(summary->rows.count + 1, sizeof *rows);
    if (!rows)
        return tt_error_no_memory();
    for (size_t i = 0; i < summary->rows.count; i++)
        rows[i].row = &summary->rows.items[i];
    qsort(rows, summary->rows.count, sizeof *rows, compare_totals);
    size_t count = summary->rows.count < TT_REPORT_MAX_ROWS ? summary->rows.count : TT_REPORT_MAX_ROWS;

    tt_output_string(html, "<section id=summary><h2>Spans and steps</h2>");
    if (count)
        write_table(report, rows, count, html);
    else
        tt_output_string(html, "<p>There are none: no thread has two events in a row.</p>");
    write_remark(html, "Rows with smaller totals, which <code>timetrace summary</code> lists",
                 summary->rows.count - count);
    write_remark(html, "Events left out because they were kept only for being slow", summary->kept);
    write_remark(html, "Spans whose name was lost with their begin", summary->nameless_ends);
    write_remark(html, "Requests whose name was lost with their begin", summary->nameless_requests);
    tt_output_string(html, "</section>\n");
    free(rows);
    return 0;
}
