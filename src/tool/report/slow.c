/* What sets the slow requests apart: in a sentence, and step by step. */
#include <math.h>

#include "base/error.h"
#include "report/axis.h"
#include "report/html.h"
#include "report/report.h"
#include "report/wording.h"

enum {
    WIDTH = 1150,
    LEFT = 130,
    RIGHT = WIDTH - 80,
    BAR_HEIGHT = 28,
    BAR_PITCH = 42,
    BOTTOM = 2 * BAR_PITCH
};
enum { SHARE_WIDTH = 120, NARROWEST_NUMBERED = 14 };

/* The first steps have a number and a colour each, and the rest share one. */
enum { NUMBERED_STEPS = 6 };

static void put_name(struct tt_output *html, const char *name) {
    tt_html_name(html, name, NULL);
}

static void write_place(const struct tt_slow_step *step, struct tt_output *html) {
    if (!(step->share > 0) || !step->site || !*step->site->file)
        return;
    tt_output_string(html, "<p class=\"hint where\">The step with the most extra time ");
    if (step->kind != TT_STEP_EVENT) {
        tt_output_string(html, "comes after ");
        tt_html_source(html, step->before);
        tt_output_string(html, ".</p>");
        return;
    }
    if (step->before->kind == TT_EVENT_REQUEST_ENTER) {
        tt_output_string(html, "starts where a thread enters the request, and ");
    } else if (*step->before->file) {
        tt_output_string(html, "starts at ");
        tt_html_source(html, step->before);
        tt_output_string(html, " and ");
    }
    tt_output_string(html, "ends at ");
    tt_html_source(html, step->site);
    tt_output_string(html, ".</p>");
}

static void write_figures(const struct tt_distribution *latency, struct tt_output *html) {
    const struct {
        const char *title;
        tt_time time;
    } figures[] = {{"Median", latency->median},
                   {"p90", latency->p90},
                   {"p99", latency->p99},
                   {"p99.9", latency->p999},
                   {"Max", latency->max}};
    tt_output_string(html, "<dl><div><dt>Requests<dd>");
    tt_html_count(html, latency->count);
    for (size_t i = 0; i < TT_COUNT(figures); i++) {
        tt_output_printf(html, "</div><div><dt>%s<dd>", figures[i].title);
        tt_html_time(html, (double)figures[i].time);
    }
    tt_output_string(html, "</div></dl>");
}

static void write_caveats(const struct tt_slow *slow, struct tt_output *html) {
    const struct {
        size_t count;
        const char *why;
    } left_out[] = {{slow->unfinished, "unfinished"},
                    {slow->partial, "with part of their history missing"},
                    {slow->kept, "kept only for being slow"}};
    bool is_first = true;
    for (size_t i = 0; i < TT_COUNT(left_out); i++) {
        if (!left_out[i].count)
            continue;
        tt_output_string(html, is_first ? "<p class=hint>Requests left out of the figures: " : ", ");
        tt_html_count(html, left_out[i].count);
        tt_output_printf(html, " %s", left_out[i].why);
        is_first = false;
    }
    if (!is_first)
        tt_output_string(html, ".</p>");
}

void tt_report_finding(const struct tt_slow *slow, struct tt_output *html) {
    const struct tt_prose prose = {html, put_name, tt_html_text};
    tt_output_string(html, "<section id=finding><p class=finding>");
    tt_slow_paragraph(slow, &prose);
    tt_output_string(html, "</p>");
    if (slow->verdict == TT_SLOW_STEP || slow->verdict == TT_SLOW_PERHAPS)
        write_place(slow->steps.items, html);
    if (slow->found->rule.is_chosen) {
        tt_output_string(html, "<p class=hint>These are ");
        tt_slow_subject(slow, &prose);
        tt_output_string(html, ".</p>");
    }
    write_caveats(slow, html);
    if (slow->requests.count)
        write_figures(&slow->latency, html);
    tt_output_string(html, "</section>\n");
}

static double step_time(const struct tt_slow_step *step, bool of_slow) {
    return fmax(of_slow ? step->slow : step->typical, 0);
}

/* The steps from `first` on. */
static double sum_steps(const struct tt_slow *slow, size_t first, bool of_slow) {
    double sum = 0;
    for (size_t i = first; i < slow->steps.count; i++)
        sum += step_time(&slow->steps.items[i], of_slow);
    return sum;
}

static void write_key(struct tt_output *html, size_t step) {
    if (step < NUMBERED_STEPS)
        tt_output_printf(html, "%zu", step + 1);
    else
        tt_output_char(html, '+');
}

static size_t colour_of(size_t step) {
    return (step < NUMBERED_STEPS ? step : NUMBERED_STEPS) + 1;
}

/* The largest excess goes last, so that what the two bars have in common lines up. */
static void write_stack(const struct tt_slow *slow, bool of_slow, const struct tt_axis *axis,
                        struct tt_output *html) {
    int top = 7 + of_slow * BAR_PITCH, middle = top + BAR_HEIGHT / 2;
    tt_output_printf(html, "<text class=strong y=%d>%s</text><text y=%d>", middle - 3,
                     of_slow ? "Slow" : "Typical", middle + 12);
    size_t count = of_slow ? slow->slow_count : slow->typical_count;
    tt_html_count(html, count);
    tt_output_printf(html, " request%s</text>", count == 1 ? "" : "s");
    double left = LEFT;
    for (size_t i = NUMBERED_STEPS + 1; i-- > 0;) {
        double right = tt_axis_place(axis, sum_steps(slow, i, of_slow));
        if (right <= left)
            continue;
        tt_output_printf(html, "<rect class=\"part c%zu\" x=%.1f y=%d width=%.1f height=%d%s><title>",
                         colour_of(i), left, top, right - left, BAR_HEIGHT,
                         right - left < 3 ? " stroke-width=0" : "");
        tt_html_text(html, i < NUMBERED_STEPS ? slow->steps.items[i].name : "other steps");
        tt_output_string(html, "</title></rect>");
        if (right - left >= NARROWEST_NUMBERED) {
            tt_output_printf(html, "<text class=number x=%.1f y=%d>", (left + right) / 2, middle + 4);
            write_key(html, i);
            tt_output_string(html, "</text>");
        }
        left = right;
    }
    tt_output_printf(html, "<text class=strong x=%.1f y=%d>", left + 8, middle + 4);
    tt_html_time(html, of_slow ? slow->slow : slow->typical);
    tt_output_string(html, "</text>");
}

static void write_stacks(const struct tt_slow *slow, struct tt_output *html) {
    double longest = fmax(sum_steps(slow, 0, false), sum_steps(slow, 0, true));
    struct tt_axis axis = tt_axis_linear(0, longest, LEFT, RIGHT, 10);
    tt_output_printf(html,
                     "<svg class=\"chart stacks\" viewBox=\"0 0 %d %d\" role=img "
                     "aria-label=\"Typical and slow requests as stacked steps\">",
                     WIDTH, BOTTOM + 22);
    tt_axis_draw_horizontal(html, &axis, 0, BOTTOM);
    tt_output_printf(html, "<text y=%d>Mean time</text>", BOTTOM + 17);
    write_stack(slow, false, &axis, html);
    write_stack(slow, true, &axis, html);
    tt_output_string(html, "</svg>");
}

static void write_share(double share, struct tt_output *html) {
    if (isnan(share)) {
        tt_html_number_cell(html, share);
        return;
    }
    tt_output_printf(html,
                     "<td data-value=%.4f>%.0f%% <svg width=%d height=10 aria-hidden=true>"
                     "<rect class=hot width=%.1f height=10 /></svg>",
                     share, fabs(share) <= 0.005 ? 0 : 100 * share, SHARE_WIDTH,
                     SHARE_WIDTH * fmin(fmax(share, 0), 1));
}

static void write_step(const struct tt_slow *slow, size_t index, struct tt_output *html) {
    const struct tt_slow_step *step = &slow->steps.items[index];
    tt_output_printf(html, "<tr><td class=name><span class=\"key c%zu\">", colour_of(index));
    write_key(html, index);
    tt_output_string(html, "</span>");
    tt_output_string(html, step->kind == TT_STEP_EVENT && step->site->end ? "before " : "");
    tt_html_name(html, step->name, step->site);
    tt_html_time_cell(html, step->typical);
    tt_html_time_cell(html, step->slow);
    tt_html_time_cell(html, step->excess);
    write_share(step->share, html);
    if (slow->has_switches) {
        tt_html_time_cell(html, step->off_cpu - step->preempted);
        tt_html_time_cell(html, step->preempted);
    }
    tt_html_number_cell(html, step->typical_count);
    tt_html_number_cell(html, step->slow_count);
    tt_output_char(html, '\n');
}

void tt_report_comparison(const struct tt_slow *slow, struct tt_output *html) {
    tt_output_printf(html,
                     "<section id=comparison><h2>Typical against slow</h2><p class=hint>Typical requests are "
                     "the middle half. Slow ones are at or above p%.10g, which is ",
                     slow->percentile);
    tt_html_time(html, (double)slow->threshold);
    tt_output_string(html, ". Figures are means for one request.</p>");
    write_stacks(slow, html);
    tt_output_string(html, "<table><thead><tr>");
    tt_html_sort_header(html, TT_COLUMN_TEXT, "Step");
    tt_html_sort_header(html, TT_COLUMN_NUMBER, "Typical");
    tt_html_sort_header(html, TT_COLUMN_NUMBER, "Slow");
    tt_output_string(html, "<th aria-sort=descending><button>Excess</button>");
    tt_html_sort_header(html, TT_COLUMN_NUMBER, "Share of the excess");
    if (slow->has_switches) {
        tt_html_sort_header(html, TT_COLUMN_NUMBER, "Excess blocked");
        tt_html_sort_header(html, TT_COLUMN_NUMBER, "Excess preempted");
    }
    tt_html_sort_header(html, TT_COLUMN_NUMBER, "Count, typical");
    tt_html_sort_header(html, TT_COLUMN_NUMBER, "Count, slow");
    tt_output_string(html, "<tbody>\n");
    for (size_t i = 0; i < slow->steps.count && i < TT_REPORT_MAX_SLOW_STEPS; i++)
        write_step(slow, i, html);
    tt_output_string(html, "</table>");
    if (slow->steps.count > TT_REPORT_MAX_SLOW_STEPS)
        tt_output_printf(
            html, "<p class=hint><code>timetrace slow</code> lists %zu more, with less extra time.</p>",
            slow->steps.count - TT_REPORT_MAX_SLOW_STEPS);
    tt_output_string(html, "</section>\n");
}
