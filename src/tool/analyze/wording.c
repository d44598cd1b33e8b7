/* What `slow` found, or why it found nothing, in a sentence. */
#include <math.h>

#include "analyze/tracker.h"
#include "base/error.h"
#include "base/map.h"
#include "base/number.h"

/* The share that was asked for, unless ties or a small count make the real one differ by much. */
static void name_the_slow(const struct tt_slow *slow, struct tt_output *output) {
    double asked = 100 - slow->percentile;
    double real = 100 * (double)slow->slow_count / (double)slow->latency.count;
    if (slow->slow_count == 1)
        tt_output_string(output, "The slowest request takes");
    else if (fabs(real - asked) <= asked / 10)
        tt_output_printf(output, "The slowest %.6g%% take", asked);
    else
        tt_output_printf(output, "The slowest %.*f%% take", real >= 10 ? 0 : 1 - (int)floor(log10(real)),
                         real);
}

static void name_the_step(const struct tt_slow_step *step, const char *of_what, struct tt_output *output) {
    if (step->share >= 0.995)
        tt_output_printf(output, "%s", step->share >= 0.9999 ? "all" : "nearly all");
    else
        tt_output_printf(output, "%.0f%%", 100 * step->share);
    tt_output_string(output, of_what);
    tt_output_string(output, " in `");
    tt_output_string(output, step->name);
    tt_output_char(output, '`');
}

static void give_the_manner(const struct tt_slow_step *step, struct tt_output *output) {
    if (!isnan(step->off_cpu)) {
        double part = step->off_cpu / step->excess;
        tt_output_printf(output, ", %s%s the CPU", part > 0.05 && part < 0.95 ? "mostly " : "",
                         part > 0.5 ? "off" : "on");
    }
    if (step->typical_count < 0.05 && step->slow_count >= 10 * step->typical_count)
        tt_output_printf(output, ", a step that typical requests %s take",
                         step->typical_count ? "rarely" : "never");
    else if (step->slow_count >= 1.5 * step->typical_count)
        tt_output_printf(output, ", a step that they take %.*f times as often",
                         step->slow_count < 10 * step->typical_count, step->slow_count / step->typical_count);
}

void tt_slow_sentence(const struct tt_slow *slow, struct tt_output *output) {
    char time[TT_NUMBER_ROOM];
    if (!slow->latency.count) {
        tt_output_string(output,
                         "No ordinary request is whole in this trace, so there is nothing to compare.");
        return;
    }
    if (slow->latency.min == slow->latency.max) {
        tt_duration_text(time, slow->typical / TT_TIME_PER_NS);
        tt_output_printf(output, "%s request takes %s.", slow->latency.count == 1 ? "The only" : "Every",
                         time);
        return;
    }
    name_the_slow(slow, output);
    if (!(slow->slow > slow->typical) || !slow->steps.count) {
        tt_output_string(output, " no longer than typical requests.");
        return;
    }
    const struct tt_slow_step *steps = slow->steps.items;
    tt_output_printf(output, " %s more; ",
                     tt_duration_text(time, (slow->slow - slow->typical) / TT_TIME_PER_NS));
    name_the_step(&steps[0], " of that is", output);
    give_the_manner(&steps[0], output);
    if (slow->steps.count > 1 && steps[0].share < 0.75 && steps[1].share >= 0.2) {
        tt_output_string(output, ", and ");
        name_the_step(&steps[1], " is", output);
    }
    tt_output_char(output, '.');
}

static int explain_absent_span(const struct tt_trace *trace, const char *wanted) {
    enum { MOST_SHOWN = 5 };
    char list[MOST_SHOWN * 64 + 16] = "";
    struct tt_map seen = {0};
    size_t length = 0, count = 0;
    for (size_t i = 0; i < trace->sites.count && count <= MOST_SHOWN; i++) {
        const struct tt_site *site = trace->sites.items[i];
        if (site->kind != TT_EVENT_BEGIN || tt_map_get(&seen, site->name_index) ||
            tt_map_set(&seen, site->name_index, 1))
            continue;
        if (count++ == MOST_SHOWN)
            tt_snprintf(list + length, sizeof list - length, " and more");
        else
            length += tt_snprintf(list + length, sizeof list - length, "%s\"%.60s\"", length ? ", " : "",
                                  site->name);
    }
    tt_map_free(&seen);
    if (!count)
        return tt_error(ENOENT,
                        "no span is named \"%s\": the trace has no spans (a text trace never does); "
                        "use --from and --to",
                        wanted);
    return tt_error(ENOENT, "no span named \"%s\" is among the events read; the trace has %s", wanted, list);
}

int tt_slow_explain_absence(const struct tt_trace *trace, const struct tt_slow_options *options,
                            const struct tt_tracked *tracked) {
    if (options->span && !tracked->starts)
        return explain_absent_span(trace, options->span);
    if (options->span)
        return tt_error(ENOENT, "no span named \"%s\" ends before a gap or the end of the trace",
                        options->span);
    if (!tracked->starts || !tracked->ends)
        return tt_error(ENOENT, "no event contains \"%s\"; `timetrace summary` lists the names",
                        tracked->starts ? options->to : options->from);
    if (tracked->starts == tracked->starts_with_no_id)
        return tt_error(ENOENT,
                        "--by-id follows the first argument, but the events that contain \"%s\" have none",
                        options->from);
    if (options->by_id)
        return tt_error(ENOENT, "no \"%s\" is followed by a \"%s\" with the same first argument",
                        options->from, options->to);
    return tt_error(ENOENT, "no \"%s\" is followed by a \"%s\" on its thread%s", options->from, options->to,
                    trace->threads.count > 1 ? "; --by-id follows a request from thread to thread" : "");
}
