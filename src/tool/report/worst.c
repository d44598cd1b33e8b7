/* The slowest requests, each as a waterfall of its events. */
#include <math.h>

#include "analyze/daytime.h"
#include "report/axis.h"
#include "report/html.h"
#include "report/report.h"

enum { BAR_WIDTH = 260, INDENT = 12, DEEPEST_INDENT = 12 };

/* The events to show of a long request: those that end its longest steps. */
struct selection {
    size_t count;
    size_t longest_first[TT_REPORT_MAX_REQUEST_EVENTS];
};

static struct selection select_events(const struct tt_worst_request *worst) {
    const struct tt_request_event *events = worst->events.items;
    struct selection chosen = {0};
    for (size_t i = 0; i < worst->events.count; i++) {
        size_t at = chosen.count;
        for (; at && events[chosen.longest_first[at - 1]].step < events[i].step; at--)
            if (at < TT_REPORT_MAX_REQUEST_EVENTS)
                chosen.longest_first[at] = chosen.longest_first[at - 1];
        if (at < TT_REPORT_MAX_REQUEST_EVENTS)
            chosen.longest_first[at] = i;
        chosen.count += chosen.count < TT_REPORT_MAX_REQUEST_EVENTS;
    }
    return chosen;
}

static bool is_selected(const struct selection *chosen, size_t event) {
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->longest_first[i] == event)
            return true;
    return false;
}

static void write_event(const struct tt_slow *slow, const struct tt_worst_request *worst, size_t index,
                        bool is_longest, struct tt_output *html) {
    const struct tt_request_event *event = &worst->events.items[index];
    tt_output_string(html, is_longest ? "<tr class=cause>" : "<tr>");
    tt_html_time_cell(html, (double)event->since);
    tt_output_string(html, "<td class=text>");
    tt_html_text(html, event->thread->label);
    tt_output_printf(html, "<td class=name style=padding-left:%upx>",
                     7 + INDENT * (event->depth < DEEPEST_INDENT ? event->depth : DEEPEST_INDENT));
    tt_html_name(html, event->message, event->site);
    tt_html_time_cell(html, index ? (double)event->step : NAN);
    tt_html_time_cell(html, index ? event->typical : NAN);
    if (slow->has_switches)
        tt_html_time_cell(html, index ? (double)event->off_cpu : NAN);
    tt_output_printf(html, "<td class=text width=%d>", BAR_WIDTH);
    struct tt_axis axis = {.high = (double)worst->request.latency, .to = BAR_WIDTH};
    double left = tt_axis_place(&axis, (double)event->since - (double)event->step);
    if (index)
        tt_output_printf(html,
                         "<svg width=%d height=10 aria-hidden=true><rect class=%s x=%.1f width=%.1f "
                         "height=10 /></svg>",
                         BAR_WIDTH, is_longest ? "hot" : "calm", left,
                         fmax(tt_axis_place(&axis, (double)event->since) - left, 1.5));
    tt_output_char(html, '\n');
}

static void write_heading(const struct tt_worst_request *worst, const struct selection *chosen,
                          struct tt_output *html) {
    tt_output_string(html, "<summary><b>");
    tt_html_time(html, (double)worst->request.latency);
    tt_output_string(html, "</b> ");
    if (chosen->count)
        tt_html_name(html, worst->events.items[0].message, NULL);
    tt_output_string(html, " <span class=hint>at ");
    tt_html_time(html, (double)worst->request.start);
    if (worst->wall_ns)
        tt_output_printf(html, " · %s", tt_daytime_text(worst->wall_ns).text);
    if (chosen->count > 1) {
        tt_output_string(html, " · longest step ");
        tt_html_name(html, worst->events.items[chosen->longest_first[0]].site->name, NULL);
    }
    tt_output_printf(html, "%s%s</span></summary>", worst->is_kept ? " · kept for being slow" : "",
                     worst->is_partial ? " · some of its events may be missing" : "");
}

static void write_request(const struct tt_slow *slow, const struct tt_worst_request *worst,
                          struct tt_output *html) {
    struct selection chosen = select_events(worst);
    tt_output_string(html, worst == slow->worst.items ? "<details open>" : "<details>");
    write_heading(worst, &chosen, html);
    tt_output_printf(html,
                     "<table><thead><tr><th>At<th class=text>Thread<th class=text>Event<th>Step<th>Typical%s"
                     "<th class=text>From start to end<tbody>\n",
                     slow->has_switches ? "<th>Off CPU" : "");
    for (size_t i = 0; i < worst->events.count; i++)
        if (is_selected(&chosen, i))
            write_event(slow, worst, i, i && i == chosen.longest_first[0], html);
    tt_output_string(html, "</table>");
    if (chosen.count < worst->events.count)
        tt_output_printf(html,
                         "<p class=hint>These are the longest of its %zu steps. "
                         "<code>timetrace slow --worst</code> prints them all.</p>",
                         worst->events.count - 1);
    tt_output_string(html, "</details>\n");
}

void tt_report_worst(const struct tt_slow *slow, struct tt_output *html) {
    tt_output_string(html, "<section id=worst><h2>The worst requests</h2><p class=hint>Each step is shown "
                           "beside the mean of that step in typical requests, if they have it.</p>");
    for (size_t i = 0; i < slow->worst.count; i++)
        write_request(slow, &slow->worst.items[i], html);
    tt_output_string(html, "</section>\n");
}
