/* Reports: `label : value` lines, CSV and JSON. */
#include <inttypes.h>
#include <pthread.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/shield.h"
#include "base/table.h"
#include "counters/result.h"

static bool is_shown(const struct tt_result_line *line, int index, const struct tt_pmu_plan *plan) {
    return index < plan->count || line->count || *line->suffix || strcmp(line->label, "Operations") != 0;
}

static const char *status_of(const struct tt_result_line *line) {
    if (line->quality == TT_PMU_NOT_COUNTED)
        return line->is_count ? "not counted" : "unavailable";
    return line->quality == TT_PMU_SCALED ? "scaled" : "ok";
}

/* At least three figures, however small it is. */
static int decimals_for(double value) {
    int decimals = 3;
    for (; value > 0 && value < 0.1 && decimals < 12; value *= 10)
        decimals++;
    return decimals;
}

static void write_line(struct tt_output *output, const struct tt_result_line *line) {
    tt_escape_line(output, line->label, strlen(line->label));
    tt_output_printf(output, "%s : ", line->suffix);
    if (line->quality == TT_PMU_NOT_COUNTED) {
        tt_output_printf(output, "%s\n", status_of(line));
        return;
    }
    if (line->is_count)
        tt_output_printf(output, "%" PRIu64, line->count);
    else
        tt_output_printf(output, "%.*f", decimals_for(line->value), line->value);
    if (*line->unit)
        tt_output_printf(output, " %s", line->unit);
    if (line->running > 0)
        tt_output_printf(output, " (scaled: it ran for %.1f%% of the time)", 100 * line->running);
    else if (line->quality == TT_PMU_SCALED)
        tt_output_string(output, " (scaled)");
    tt_output_char(output, '\n');
}

/* "" unless other threads did enough to matter. Finding out when they did it would slow every region. */
static void describe_other_threads(const struct tt_result *result, char note[TT_PMU_SENTENCE_SIZE]) {
    enum { LEAST_PERCENT = 1 };
    const struct tt_tally *tally = result->tally;
    double others_ns = (double)tt_tally_uncounted_cpu_ns(tally);
    char time[TT_NUMBER_ROOM];
    *note = '\0';
    if (tally->totals.stretches &&
        others_ns * 100 > LEAST_PERCENT * (double)TimeTraceClock_toNanoseconds(tally->totals.ticks))
        snprintf(note, TT_PMU_SENTENCE_SIZE,
                 "only this thread was counted, and other threads have used %s of CPU time since counting "
                 "began; TimeTraceCounters_countAllThreads() takes them in",
                 tt_duration_text(time, others_ns));
}

static void write_note(struct tt_output *output, const char *text) {
    tt_output_string(output, "# ");
    tt_escape_line(output, text, strlen(text));
    tt_output_char(output, '\n');
}

static void write_lines(struct tt_output *output, struct tt_result *result, const struct tt_pmu_plan *plan) {
    char sentence[TT_PMU_SENTENCE_SIZE];
    for (int i = 0; i < result->count; i++)
        if (is_shown(&result->lines[i], i, plan))
            write_line(output, &result->lines[i]);
    for (uint32_t left = UINT32_MAX; tt_pmu_plan_next_problem(plan, &left, sentence);)
        write_note(output, sentence);
    TT_PMU_EACH(i, plan->countable) {
        if (result->lines[i].quality != TT_PMU_NOT_COUNTED)
            continue;
        snprintf(sentence, sizeof sentence, "cannot count \"%s\": %s", result->lines[i].label,
                 tt_result_problem(result, i));
        write_note(output, sentence);
    }
    describe_other_threads(result, sentence);
    if (*sentence)
        write_note(output, sentence);
}

static void add_row(struct tt_table *table, struct tt_result *result, int index) {
    const struct tt_result_line *line = &result->lines[index];
    char label[TT_PMU_LABEL_SIZE + 8];
    snprintf(label, sizeof label, "%s%s", line->label, line->suffix);
    tt_table_text(table, label);
    if (line->is_count && line->quality != TT_PMU_NOT_COUNTED)
        tt_table_count(table, line->count);
    else
        tt_table_number(table, line->value, decimals_for(line->value));
    tt_table_text(table, line->unit);
    tt_table_text(table, status_of(line));
    if (line->running > 0)
        tt_table_number(table, line->running, decimals_for(line->running));
    else
        tt_table_empty(table);
    if (line->quality == TT_PMU_NOT_COUNTED)
        tt_table_text(table, tt_result_problem(result, index));
    else
        tt_table_empty(table);
}

static int write_table(struct tt_output *output, struct tt_result *result, const struct tt_pmu_plan *plan,
                       enum tt_table_format format) {
    static const char *const columns[] = {"label", "value", "unit", "status", "running", "problem", "note"};
    struct tt_table table;
    int status = tt_table_open_with(&table, output, format, columns, TT_COUNT(columns), 0);
    if (status)
        return status;
    char note[TT_PMU_SENTENCE_SIZE];
    describe_other_threads(result, note);
    for (int i = 0; i < result->count; i++) {
        if (!is_shown(&result->lines[i], i, plan))
            continue;
        add_row(&table, result, i);
        if (*note && i < plan->count)
            tt_table_text(&table, note);
        else
            tt_table_empty(&table);
    }
    tt_table_close(&table);
    return 0;
}

static int write_report(FILE *stream, struct tt_result *result, const struct tt_pmu_plan *plan, int options) {
    TT_SHIELD_WRITES();
    struct tt_output output;
    int status = tt_output_open_stream(&output, stream);
    if (status)
        return status;
    if (options & (TIMETRACE_COUNTERS_CSV | TIMETRACE_COUNTERS_JSON))
        status = write_table(&output, result, plan,
                             options & TIMETRACE_COUNTERS_CSV ? TT_TABLE_CSV : TT_TABLE_JSON);
    else
        write_lines(&output, result, plan);
    int written = tt_output_close(&output);
    return written ? tt_error(-written, "cannot write the report: %s", tt_error_text(-written)) : status;
}

int TimeTraceCounters_report(TimeTraceCounters *counters, FILE *stream, int options) {
    struct tt_result result;
    if (!stream)
        return tt_error(EINVAL, "the report's stream is NULL");
    if (options & TIMETRACE_COUNTERS_CSV && options & TIMETRACE_COUNTERS_JSON)
        return tt_error(EINVAL, "a report is CSV or JSON, not both");
    int status = tt_result_begin(&result, counters, options);
    if (status)
        return status;
    status = write_report(stream, &result, counters->plan, options);
    tt_result_end(&result);
    pthread_testcancel();
    return status;
}
