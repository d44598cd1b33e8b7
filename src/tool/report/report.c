/* The frame of the report: its head, what was lost, and where the trace was recorded. */
#include "report/report.h"

#include <time.h>

#include "read/wall.h"
#include "report/html.h"
#include "timetrace/detail/api.h"

static void write_title(const struct tt_trace *trace, struct tt_output *html) {
    const char *name = trace->processes.count ? trace->processes.items[0]->name : "";
    tt_output_string(html, "Where the time went");
    for (size_t i = 1; i < trace->processes.count; i++)
        if (strcmp(trace->processes.items[i]->name, name) != 0)
            return;
    if (*name) {
        tt_output_string(html, " in ");
        tt_html_text(html, name);
    }
}

static void write_amount(struct tt_output *html, uint64_t count, const char *one, const char *several) {
    tt_html_count(html, count);
    tt_output_printf(html, " %s", count == 1 ? one : several);
}

/* One that recorded nothing is listed only if all are so. The hooks of `run --waits` leave such a one. */
static bool is_listed(const struct tt_trace *trace, const struct tt_process *process) {
    return process->has_events || !trace->threads.count;
}

static size_t count_processes(const struct tt_trace *trace) {
    size_t count = 0;
    for (size_t i = 0; i < trace->processes.count; i++)
        count += is_listed(trace, trace->processes.items[i]);
    return count;
}

static void write_header(const struct tt_report *report, struct tt_output *html) {
    const struct tt_trace *trace = report->trace;
    tt_output_printf(html, "%s<title>", tt_html_start);
    write_title(trace, html);
    tt_output_printf(html, "</title>\n<style>\n%s</style>\n<header><h1>", tt_html_style);
    write_title(trace, html);
    tt_output_string(html, "</h1><p>");
    if (report->summary->events)
        write_amount(html, report->summary->events, "event", "events");
    tt_output_string(html, report->summary->events ? " from a trace of " : "A trace of ");
    write_amount(html, trace->threads.count, "thread", "threads");
    if (count_processes(trace) > 1) {
        tt_output_string(html, " in ");
        write_amount(html, count_processes(trace), "process", "processes");
    }
    int64_t start_ns = tt_wall_time_of_trace(trace, 0);
    time_t seconds = (time_t)((start_ns ? start_ns : trace->start_wall_ns) / 1000000000);
    struct tm date;
    char text[64];
    if (seconds && gmtime_r(&seconds, &date) && strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &date))
        tt_output_printf(html, ", recorded %s UTC", text);
    tt_output_string(html, "</header>\n");
}

static size_t count_notes(const struct tt_trace *trace, enum tt_note_kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < trace->notes.count; i++)
        count += trace->notes.items[i].kind == kind;
    return count;
}

static void write_notes(const struct tt_trace *trace, enum tt_note_kind kind, struct tt_output *html) {
    size_t count = 0;
    for (size_t i = 0; i < trace->notes.count; i++) {
        if (trace->notes.items[i].kind == kind && count++ < TT_REPORT_MAX_LISTED) {
            tt_output_string(html, "<li>");
            tt_html_text(html, trace->notes.items[i].text);
        }
    }
    if (count > TT_REPORT_MAX_LISTED)
        tt_output_printf(html, "<li>and %zu more such notes", count - TT_REPORT_MAX_LISTED);
}

static size_t count_losses(const struct tt_trace *trace) {
    return count_notes(trace, TT_NOTE_DAMAGE) + count_notes(trace, TT_NOTE_LOSS);
}

/* These come first, because they qualify every figure. */
static void write_losses(const struct tt_trace *trace, struct tt_output *html) {
    if (!count_losses(trace))
        return;
    tt_output_string(html, "<section id=losses class=losses><h2>Some events are missing</h2><ul>");
    write_notes(trace, TT_NOTE_DAMAGE, html);
    write_notes(trace, TT_NOTE_LOSS, html);
    tt_output_string(html, "</ul></section>\n");
}

static void write_text_cell(struct tt_output *html, const char *text) {
    tt_output_string(html, *text ? "<td class=text>" : "<td class=\"text none\">unknown");
    tt_html_text(html, text);
}

static void write_process(const struct tt_process *process, struct tt_output *html) {
    tt_output_string(html, "<tr>");
    write_text_cell(html, process->name);
    if (process->pid)
        tt_output_printf(html, " <span class=source>pid %u</span>", process->pid);
    write_text_cell(html, process->host);
    write_text_cell(html, process->cpu_model);
    write_text_cell(html, process->kernel);
    if (process->clock.is_fallback)
        write_text_cell(html, "CLOCK_MONOTONIC_RAW");
    else if (process->clock.ticks_per_second > 0)
        tt_output_printf(html, "<td class=text>cycle counter, %.3f MHz",
                         process->clock.ticks_per_second / 1e6);
    else
        write_text_cell(html, "");
}

static void write_recording(const struct tt_report *report, struct tt_output *html) {
    const struct tt_trace *trace = report->trace;
    tt_output_string(html, "<section id=recording><h2>Machine and clock</h2><table><thead><tr>"
                           "<th class=text>Process<th class=text>Host<th class=text>CPU<th class=text>Kernel"
                           "<th class=text>Clock<tbody>");
    size_t count = 0;
    for (size_t i = 0; i < trace->processes.count; i++)
        if (is_listed(trace, trace->processes.items[i]) && count++ < TT_REPORT_MAX_LISTED)
            write_process(trace->processes.items[i], html);
    tt_output_string(html, "</table><ul class=hint>");
    if (count > TT_REPORT_MAX_LISTED)
        tt_output_printf(html, "<li>and %zu more processes", count - TT_REPORT_MAX_LISTED);
    write_notes(trace, TT_NOTE_INFO, html);
    if (report->summary->overhead > 0) {
        tt_output_string(html, "<li>The recorder spent ");
        tt_html_time(html, report->summary->overhead);
        tt_output_string(html, " on work of its own, which is left out of every figure.");
    }
    if (!count_losses(trace))
        tt_output_string(html, "<li>The trace notes no lost events.");
    tt_output_string(html, "</ul></section>\n");
}

static void write_footer(const struct tt_report *report, struct tt_output *html) {
    tt_output_string(html, "<footer>Made by timetrace " TIMETRACE_VERSION " with <code>timetrace report");
    tt_html_text(html, report->arguments);
    tt_output_printf(html, "</code></footer>\n<script>\n%s</script>\n</html>\n", tt_html_script);
}

static int write_requests(const struct tt_report *report, struct tt_output *html) {
    const struct tt_slow *slow = report->slow;
    tt_report_finding(slow, html);
    int status = slow->requests.count ? tt_report_latency(slow, html) : 0;
    bool is_comparable = slow->requests.count && slow->verdict != TT_SLOW_TANGLED;
    bool are_bare_turns = slow->found->rule.is_turns && slow->steps.count == 1;
    if (is_comparable && !are_bare_turns)
        tt_report_comparison(slow, html);
    if (is_comparable)
        tt_report_flames(slow, html);
    tt_report_episode(report->episode, html);
    if (slow->worst.count)
        tt_report_worst(slow, html);
    return status;
}

int tt_report_write(const struct tt_report *report, struct tt_output *html) {
    write_header(report, html);
    write_losses(report->trace, html);
    int status = report->slow ? write_requests(report, html) : 0;
    if (!status && (report->summary->events || !report->slow))
        status = tt_report_summary(report, html);
    write_recording(report, html);
    write_footer(report, html);
    return status;
}
