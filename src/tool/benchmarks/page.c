/* The HTML page of one run of benchmarks, or of a comparison. */
#include <math.h>

#include "base/number.h"
#include "benchmarks/benchmarks.h"
#include "report/html.h"
#include "timetrace/detail/api.h"

enum { BAR_WIDTH = 160, BAR_HEIGHT = 7 };

static void write_caveat(void *html, const char *sentence) {
    tt_output_string(html, "<section class=losses>Warning: ");
    tt_html_text(html, sentence);
    tt_output_string(html, ".</section>\n");
}

static void write_time(struct tt_output *html, double time_ns) {
    char text[TT_NUMBER_ROOM];
    if (isnan(time_ns))
        tt_html_number_cell(html, NAN);
    else if (time_ns < 9.995)
        tt_output_printf(html, "<td data-value=%.3f>%.2f ns", time_ns, time_ns);
    else
        tt_output_printf(html, "<td data-value=%.3f>%s", time_ns, tt_duration_text(text, time_ns));
}

static void write_bars(struct tt_output *html, const double *times, int count, double longest) {
    tt_output_printf(html, "<td class=text><svg width=%d height=%d>", BAR_WIDTH, count * (BAR_HEIGHT + 1));
    for (int i = 0; i < count; i++)
        if (times[i] > 0)
            tt_output_printf(html, "<rect class=%s y=%d width=%.1f height=%d />", i ? "hot" : "calm",
                             i * (BAR_HEIGHT + 1), BAR_WIDTH * times[i] / longest, BAR_HEIGHT);
    tt_output_string(html, "</svg>");
}

static void start_table(struct tt_output *html, const char *hint, const char *const *numbers, size_t count,
                        const char *last) {
    tt_output_printf(html, "<section id=benchmarks><p class=hint>%s<table><thead><tr>", hint);
    tt_html_sort_header(html, TT_COLUMN_TEXT, "Benchmark");
    for (size_t i = 0; i < count; i++)
        tt_html_sort_header(html, TT_COLUMN_NUMBER, numbers[i]);
    tt_html_sort_header(html, TT_COLUMN_TEXT, last);
    tt_output_string(html, "<th><tbody>");
}

static void start_row(struct tt_output *html, const struct tt_change_row *row) {
    tt_output_printf(html, "\n<tr%s><td class=name><code>",
                     row->verdict <= TT_CHANGE_SLOWER ? " class=cause" : "");
    tt_html_text(html, row->name);
    tt_output_string(html, "</code>");
}

static void write_percent(struct tt_output *html, double percent) {
    char text[TT_CHANGE_TEXT_SIZE];
    if (isfinite(percent))
        tt_output_printf(html, "<td data-value=%.2f>%s", percent, tt_change_percent_text(text, percent));
    else
        tt_html_number_cell(html, NAN);
}

static void write_changes(const struct tt_comparison *comparison, struct tt_output *html) {
    static const char *const titles[] = {"Before", "After", "Change", "At least", "At most"};
    start_table(
        html, "The mean time of a call, and the ends of the change's 99% interval. The upper bar is before.",
        titles, TT_COUNT(titles), "Verdict");
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct tt_change_row *row = &comparison->rows.items[i];
        double means[] = {row->sides[0].mean, row->sides[1].mean};
        start_row(html, row);
        write_time(html, means[0]);
        write_time(html, means[1]);
        write_percent(html, row->change);
        write_percent(html, row->low);
        write_percent(html, row->high);
        tt_output_printf(html, "<td class=text>%s", tt_change_text(row->verdict, true));
        write_bars(html, means, 2, fmax(means[0], means[1]));
    }
}

static void write_times(const struct tt_comparison *comparison, struct tt_output *html) {
    static const char *const titles[] = {"Mean", "Median", "p99", "Trials"};
    double longest = 0;
    for (size_t i = 0; i < comparison->rows.count; i++)
        longest = fmax(longest, comparison->rows.items[i].sides[1].mean);
    start_table(html, "The time of a call, over the trials. The bar is the mean.", titles, TT_COUNT(titles),
                "Result");
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct tt_change_side *side = &comparison->rows.items[i].sides[1];
        start_row(html, &comparison->rows.items[i]);
        write_time(html, side->mean);
        write_time(html, side->median);
        write_time(html, side->p99);
        tt_html_count_cell(html, side->trials);
        tt_output_printf(html, "<td class=text>%s",
                         side->benchmark->has_failed      ? "wrong"
                         : side->benchmark->is_unverified ? "unverified"
                                                          : "");
        write_bars(html, &side->mean, 1, longest);
    }
}

static void write_machines(const struct tt_comparison *comparison, struct tt_output *html) {
    bool has_before = comparison->sides[0].machines.count;
    tt_output_printf(html, "<section id=machine><h2>Machine</h2><table>%s<tbody>",
                     has_before ? "<thead><tr><th><th class=text>Before<th class=text>After" : "");
    for (enum tt_fact fact = 0; fact < TT_FACTS; fact++) {
        tt_output_printf(html, "<tr><th class=text>%s", tt_fact_title(fact));
        for (int side = !has_before; side < 2; side++) {
            tt_output_string(html, "<td class=text>");
            tt_html_text(html, comparison->sides[side].machines.items->texts[fact]);
        }
    }
    tt_output_string(html, "</table></section>\n");
}

void tt_benchmarks_write_page(const struct tt_comparison *comparison, struct tt_output *html) {
    bool has_before = comparison->sides[0].machines.count;
    const char *title = has_before ? "Benchmarks, before and after" : "Benchmarks";
    tt_output_printf(html, "%s<title>%s</title>\n<style>\n%s</style>\n<header><h1>%s</h1></header>\n",
                     tt_html_start, title, tt_html_style, title);
    tt_comparison_caveats(comparison, write_caveat, html);
    (has_before ? write_changes : write_times)(comparison, html);
    tt_output_string(html, "</table></section>\n");
    write_machines(comparison, html);
    tt_output_printf(
        html, "<footer>Made by timetrace " TIMETRACE_VERSION "</footer>\n<script>\n%s</script>\n</html>\n",
        tt_html_script);
}
