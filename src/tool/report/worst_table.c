#include "report/worst_table.h"

#include <math.h>
#include <stdlib.h>

#include "analyze/daytime.h"
#include "base/error.h"
#include "base/number.h"

static void add_message(struct tt_view *view, const struct tt_request_event *event) {
    enum { DEEPEST_INDENT = 16 };
    char *text;
    int indent = 2 * (int)(event->depth < DEEPEST_INDENT ? event->depth : DEEPEST_INDENT);
    if (asprintf(&text, "%*s%s", indent, "", event->message) < 0) {
        view->output.status = -ENOMEM;
        text = NULL;
    }
    tt_table_text(&view->table, text ? text : "");
    free(text);
}

static double excess_of(const struct tt_request_event *event) {
    return (double)event->step - (isnan(event->typical) ? 0 : event->typical);
}

static void show_events(struct tt_view *view, const struct tt_worst_request *worst, bool has_cpu) {
    const struct tt_request_event *events = worst->events.items;
    size_t culprit = 0;
    bool has_threads = false;
    for (size_t i = 0; i < worst->events.count; i++) {
        has_threads |= events[i].thread != events[0].thread;
        culprit = excess_of(&events[i]) > excess_of(&events[culprit]) ? i : culprit;
    }
    if (!tt_view_begin_table(view))
        return;
    const char *const titles[] = {"at", "step", "typical", has_cpu ? "off CPU" : NULL, ""};
    for (size_t i = 0; i < TT_COUNT(titles); i++)
        tt_view_column(view, titles[i], NULL, TT_ALIGN_RIGHT);
    tt_view_column(view, has_threads ? "thread" : NULL, NULL, TT_ALIGN_LEFT);
    tt_view_column(view, "event", NULL, TT_ALIGN_LEFT);
    for (size_t i = 0; i < worst->events.count; i++) {
        const struct tt_request_event *event = &events[i];
        tt_view_style_row(view, i && i == culprit ? TT_STYLE_BAD : TT_STYLE_PLAIN);
        tt_table_time(&view->table, event->since);
        tt_view_time(view, i ? (double)event->step : NAN);
        tt_view_time(view, event->typical);
        if (has_cpu)
            tt_view_time(view, event->off_cpu ? (double)event->off_cpu : NAN);
        tt_table_text(&view->table, i && i == culprit ? ">" : "");
        if (has_threads)
            tt_table_text(&view->table, event->thread->label);
        add_message(view, event);
    }
    tt_view_end_table(view);
}

static void show_worst(struct tt_view *view, const struct tt_slow *slow, size_t index) {
    const struct tt_worst_request *worst = &slow->worst.items[index];
    if (!worst->events.count)
        return;
    char heading[512], latency[TT_NUMBER_ROOM], start[TT_NUMBER_ROOM];
    *tt_put_tenths(start, worst->request.start) = '\0';
    tt_snprintf(heading, sizeof heading, "Worst %zu: %s, from %s ns on thread %.200s%s%s", index + 1,
                tt_duration_text(latency, (double)worst->request.latency / TT_TIME_PER_NS), start,
                worst->events.items[0].thread->label, worst->is_kept ? " (kept)" : "",
                worst->is_partial ? "; events of other threads may be missing" : "");
    tt_view_line(view, TT_STYLE_PLAIN, "");
    tt_view_line(view, TT_STYLE_BOLD, heading);
    if (worst->wall_ns)
        tt_output_printf(&view->output, "It began at %s.\n", tt_daytime_text(worst->wall_ns).text);
    show_events(view, worst, slow->has_switches);
}

void tt_worst_show(struct tt_view *view, const struct tt_slow *slow) {
    for (size_t i = 0; i < slow->worst.count; i++)
        show_worst(view, slow, i);
}
