#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/number.h"
#include "cli/format_option.h"
#include "cli/input.h"
#include "cli/requests.h"

static const char *format;

static const char *time_text(char text[TT_NUMBER_ROOM], double time) {
    return tt_duration_text(text, time / TT_TIME_PER_NS);
}

static void show_sentence(struct tt_view *view, const struct tt_slow *slow) {
    struct tt_output sentence;
    if (tt_output_open_memory(&sentence)) {
        view->output.status = -ENOMEM;
        return;
    }
    tt_slow_sentence(slow, &sentence);
    tt_view_line(view, TT_STYLE_BOLD, tt_output_text(&sentence));
    tt_output_close(&sentence);
}

static void show_groups(struct tt_view *view, const struct tt_slow *slow) {
    char a[TT_NUMBER_ROOM], b[TT_NUMBER_ROOM], c[TT_NUMBER_ROOM];
    int width = tt_snprintf(a, sizeof a, "%zu", slow->requests.count);
    tt_output_printf(&view->output, "\nrequests  %zu  median %s, p99 %s, max %s\n", slow->requests.count,
                     time_text(a, (double)slow->latency.median), time_text(b, (double)slow->latency.p99),
                     time_text(c, (double)slow->latency.max));
    tt_output_printf(&view->output, "typical   %*zu  mean %s: the middle half\n", width, slow->typical_count,
                     time_text(a, slow->typical));
    tt_output_printf(&view->output, "slow      %*zu  mean %s: those of %s or more\n\n", width,
                     slow->slow_count, time_text(a, slow->slow), time_text(b, (double)slow->threshold));
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The code of a step lies between two events. The end of a span has no line of its own. */
static void add_place(struct tt_view *view, const struct tt_slow_step *step) {
    char ends[2][200];
    const struct tt_site *sites[] = {step->before, step->site};
    bool has_lines = sites[0]->kind != TT_EVENT_END && sites[1]->kind != TT_EVENT_END;
    for (int i = 0; i < 2; i++) {
        const struct tt_site *site = sites[i]->begin ? sites[i]->begin : sites[i];
        if (!*site->file)
            tt_snprintf(ends[i], sizeof ends[i], "?");
        else if (i && has_lines && strcmp(site->file, sites[0]->file) == 0)
            tt_snprintf(ends[i], sizeof ends[i], "%u", site->line);
        else
            tt_snprintf(ends[i], sizeof ends[i], "%s%.160s:%u",
                        sites[i]->kind == TT_EVENT_END ? "end of " : "", base_name(site->file), site->line);
    }
    tt_view_printf(view, "%s → %s", ends[0], ends[1]);
}

static int decimals_of(double count) {
    return count == floor(count) || count >= 100 ? 0 : count < 0.01 ? 4 : 2;
}

struct layout {
    bool has_cpu, has_counts, has_places;
};

static void add_step_for_people(struct tt_view *view, struct layout layout, const struct tt_slow_step *step) {
    tt_view_style_row(view, step->share >= 0.2 ? TT_STYLE_BAD : TT_STYLE_PLAIN);
    tt_view_name(view, step->name);
    tt_view_time(view, step->typical_count ? step->typical : NAN);
    tt_view_time(view, step->slow_count ? step->slow : NAN);
    tt_view_time(view, step->excess);
    if (isnan(step->share))
        tt_table_empty(&view->table);
    else
        tt_view_printf(view, "%.0f%%", round(100 * step->share) + 0.0); /* -0 + 0 is 0 */
    if (layout.has_cpu) {
        tt_view_time(view, step->excess - step->off_cpu);
        tt_view_time(view, step->off_cpu);
    }
    if (layout.has_counts && step->typical_count == step->slow_count)
        tt_table_number(&view->table, step->slow_count, decimals_of(step->slow_count));
    else if (layout.has_counts)
        tt_view_printf(view, "%.*f → %.*f", decimals_of(step->typical_count), step->typical_count,
                       decimals_of(step->slow_count), step->slow_count);
    if (layout.has_places)
        add_place(view, step);
}

static void add_step_for_programs(struct tt_view *view, const struct tt_slow_step *step) {
    tt_view_name(view, step->name);
    tt_view_time(view, step->typical);
    tt_view_time(view, step->slow);
    tt_view_time(view, step->excess);
    tt_table_number(&view->table, round(step->share * 1e4) / 1e4 + 0.0, 4);
    tt_view_time(view, step->off_cpu);
    tt_table_number(&view->table, step->typical_count, 4);
    tt_table_number(&view->table, step->slow_count, 4);
    tt_table_text(&view->table, step->site->file);
    tt_table_number(&view->table, step->site->line ? (double)step->site->line : NAN, 0);
}

static void show_steps(struct tt_view *view, const struct tt_slow *slow) {
    struct layout layout = {.has_cpu = slow->has_switches};
    for (size_t i = 0; i < slow->steps.count; i++) {
        const struct tt_slow_step *step = &slow->steps.items[i];
        layout.has_counts |= step->typical_count != 1 || step->slow_count != 1;
        layout.has_places |= *step->site->file != '\0';
    }
    const struct {
        const char *title, *key;
        enum tt_align align;
    } columns[] = {{"step", "name", TT_ALIGN_LEFT},
                   {"typical", "typical_ns", TT_ALIGN_RIGHT},
                   {"slow", "slow_ns", TT_ALIGN_RIGHT},
                   {"excess", "excess_ns", TT_ALIGN_RIGHT},
                   {"share", "share", TT_ALIGN_RIGHT},
                   {layout.has_cpu ? "on CPU" : NULL, NULL, TT_ALIGN_RIGHT},
                   {layout.has_cpu ? "off CPU" : NULL, "off_cpu_ns", TT_ALIGN_RIGHT},
                   {layout.has_counts ? "times" : NULL, "typical_count", TT_ALIGN_RIGHT},
                   {NULL, "slow_count", TT_ALIGN_RIGHT},
                   {layout.has_places ? "code" : NULL, "file", TT_ALIGN_LEFT},
                   {NULL, "line", TT_ALIGN_RIGHT}};
    if (!tt_view_begin_table(view))
        return;
    for (size_t i = 0; i < TT_COUNT(columns); i++)
        tt_view_column(view, columns[i].title, columns[i].key, columns[i].align);
    for (size_t i = 0; i < slow->steps.count; i++) {
        if (view->is_for_people)
            add_step_for_people(view, layout, &slow->steps.items[i]);
        else
            add_step_for_programs(view, &slow->steps.items[i]);
    }
    tt_view_end_table(view);
}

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
                time_text(latency, (double)worst->request.latency), start,
                worst->events.items[0].thread->label, worst->is_kept ? " (kept)" : "",
                worst->is_partial ? "; events of other threads may be missing" : "");
    tt_view_line(view, TT_STYLE_PLAIN, "");
    tt_view_line(view, TT_STYLE_BOLD, heading);
    show_events(view, worst, slow->has_switches);
}

static void show(struct tt_view *view, const struct tt_slow *slow) {
    if (view->is_for_people)
        show_sentence(view, slow);
    if (view->is_for_people && slow->requests.count)
        show_groups(view, slow);
    if (!view->is_for_people || slow->requests.count)
        show_steps(view, slow);
    for (size_t i = 0; i < slow->worst.count; i++)
        show_worst(view, slow, i);
}

static int explain(struct tt_view *view, const struct tt_slow_options *options, int count, char **paths) {
    if (options->worst && !view->is_for_people)
        return tt_command_misused("--worst does not go with --format %s, which is one table", format);
    struct tt_cursor *cursor = tt_input_open(count, paths);
    if (!cursor)
        return TT_EXIT_ERROR;
    struct tt_slow slow;
    int status = tt_slow_make(&slow, cursor, options);
    tt_input_report_notes(cursor);
    if (status) {
        status = tt_command_fail();
    } else {
        tt_requests_report_notes(&slow);
        show(view, &slow);
    }
    tt_slow_free(&slow);
    tt_input_close(cursor);
    return status;
}

static int run(int count, char **paths) {
    struct tt_slow_options options = {0};
    struct tt_view view;
    if (tt_requests_parse(&options) || tt_view_open(&view, format))
        return TT_EXIT_ERROR;
    int status = explain(&view, &options, count, paths);
    return tt_view_close(&view) ? TT_EXIT_ERROR : status;
}

static const struct tt_option options[] = {TT_REQUEST_OPTIONS, TT_FORMAT_OPTION(&format), {0}};

const struct tt_command tt_slow_command = {
    .name = "slow",
    .summary = "Explain why the slow requests are slow",
    .usage = "(--span NAME | --from TEXT --to TEXT [--by-id]) [--percentile P] [--worst N] TRACE...",
    .details =
        "Compares the requests at or above the percentile with the middle half, and ranks their steps by\n"
        "each one's share of the extra time. If the trace is from `timetrace run --sched`, that time is\n"
        "split into on and off the CPU.",
    .example = "timetrace slow --from sent --to answered --by-id --worst 3 server.ttrace",
    .options = options,
    .more_options = tt_input_options,
    .run = run};
