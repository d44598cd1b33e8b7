/* The tables of one run, for people: its times, and then its counters. Columns with nothing to show are left
 * out. */
#include <math.h>

#include "base/error.h"
#include "base/number.h"
#include "harness/advice.h"
#include "harness/report.h"
#include "harness/summary.h"
#include "pmu/figures.h"

enum { CELL = 96 };
typedef void fill_cell(char *cell, const struct tt_bench_case *item, int argument);

enum time { MEAN, MEDIAN, ANALYSIS };

static void fill_time(char *cell, const struct tt_bench_case *item, int which) {
    const double times[] = {[MEAN] = item->summary.time_ns.value,
                            [MEDIAN] = item->summary.skewed ? item->summary.median_ns : NAN,
                            [ANALYSIS] = item->analysis_ns};
    double time = times[which];
    if (time > 0 && time < 9.995)
        tt_snprintf(cell, CELL, "%.2f ns", time);
    else if (!isnan(time))
        tt_duration_text(cell, time);
}

static void fill_rate(char *cell, const struct tt_bench_case *item, int unit) {
    static const char *const units[TT_BENCH_UNITS] = {"op/s", "B/s", "FLOP/s"};
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    double rate = tt_bench_case_rate(item, unit, item->summary.time_ns.value);
    size_t prefix = 0;
    for (; rate >= 999.5 && prefix + 1 < TT_COUNT(prefixes); prefix++)
        rate /= 1000;
    if (!isnan(rate) && !item->summary.too_short)
        tt_snprintf(cell, CELL, "%.*f %s%s",
                    rate >= 99.95   ? 0
                    : rate >= 9.995 ? 1
                                    : 2,
                    rate, prefixes[prefix], units[unit]);
}

enum figure { SPREAD, TRIALS, RATIO, INTERVAL, ERROR };

static void fill_figure(char *cell, const struct tt_bench_case *item, int figure) {
    const struct tt_bench_summary *summary = &item->summary;
    int decimals = 3;
    for (double ratio = summary->ratio.value; ratio > 0 && ratio < 0.1; ratio *= 10)
        decimals++;
    if (figure == SPREAD && !isnan(summary->spread))
        tt_snprintf(cell, CELL, "%.1f%%", 100 * summary->spread);
    if (figure == TRIALS)
        tt_snprintf(cell, CELL, "%zu", item->trials.count);
    if (figure == RATIO && !isnan(summary->ratio.value))
        tt_snprintf(cell, CELL, "%.*f", decimals, summary->ratio.value);
    if (figure == INTERVAL && !isnan(summary->ratio.low))
        tt_snprintf(cell, CELL, "%.*f to %.*f", decimals, summary->ratio.low, decimals, summary->ratio.high);
    if (figure == ERROR && item->description.verify)
        tt_snprintf(cell, CELL, "%.2g", summary->error);
}

static void fill_result(char *cell, const struct tt_bench_case *item, int unused) {
    const struct tt_bench_summary *summary = &item->summary;
    char verdict[CELL / 2];
    tt_snprintf(verdict, sizeof verdict, summary->doubt ? "cannot tell (%s)" : "%s",
                summary->doubt ? tt_bench_doubt_name(summary->doubt)
                               : tt_bench_verdict_name(summary->verdict));
    const char *words[] = {summary->wrong ? "WRONG" : verdict,
                           tt_bench_case_is_unverified(item) ? "unverified" : "",
                           summary->skewed ? "skewed" : "", summary->unstable ? "unstable" : "",
                           summary->too_short ? "too short" : ""};
    (void)unused;
    char *end = cell;
    for (size_t i = 0; i < TT_COUNT(words); i++)
        end = stpcpy(stpcpy(end, end > cell && *words[i] ? ", " : ""), words[i]);
}

static const struct column {
    const char *name;
    fill_cell *fill;
    int argument;
} columns[] = {
    {"time", fill_time, MEAN},
    {"median", fill_time, MEDIAN},
    {"spread", fill_figure, SPREAD},
    {"trials", fill_figure, TRIALS},
    {"analysis", fill_time, ANALYSIS},
    {"operations", fill_rate, TIMETRACE_BENCH_OPERATIONS},
    {"bytes", fill_rate, TIMETRACE_BENCH_BYTES},
    {"flops", fill_rate, TIMETRACE_BENCH_FLOPS},
    {"error", fill_figure, ERROR},
    {"ratio", fill_figure, RATIO},
    {"99% interval", fill_figure, INTERVAL},
    {"result", fill_result, 0},
};

static bool fill(char *cell, const struct column *column, const struct tt_bench_case *item) {
    *cell = '\0';
    column->fill(cell, item, column->argument);
    return *cell;
}

/* Both tables start with the columns that tell the implementations apart. */
struct sheet {
    struct tt_table table;
    struct tt_intern parameters;
};

static bool open_sheet(struct sheet *sheet, const struct tt_bench_report *report, struct tt_output *output) {
    if (tt_table_open(&sheet->table, output, TT_TABLE_TEXT)) {
        output->status = -ENOMEM;
        return false;
    }
    sheet->parameters = tt_bench_report_parameters(report, output);
    tt_table_column(&sheet->table, *report->cases->group ? report->cases->group : "name", TT_ALIGN_LEFT);
    for (size_t i = 0; i < sheet->parameters.keys.count; i++)
        tt_table_column(&sheet->table, sheet->parameters.keys.items[i].bytes, TT_ALIGN_RIGHT);
    return true;
}

static void start_row(struct sheet *sheet, const struct tt_bench_case *item) {
    tt_table_text(&sheet->table, item->name);
    for (size_t i = 0; i < sheet->parameters.keys.count; i++) {
        const char *value = tt_bench_case_parameter(item, sheet->parameters.keys.items[i].bytes);
        tt_table_text(&sheet->table, value ? value : "");
    }
}

static void close_sheet(struct sheet *sheet) {
    tt_table_close(&sheet->table);
    tt_intern_free(&sheet->parameters);
}

static void write_times(const struct tt_bench_report *report, struct tt_output *output) {
    struct sheet sheet;
    char cell[CELL];
    bool shown[TT_COUNT(columns)] = {0};
    if (!open_sheet(&sheet, report, output))
        return;
    static const char *const spare[] = {"trials",   "operations", "bytes",  "flops", "spread",
                                        "analysis", "error",      "median", NULL};
    sheet.table.fitting.spare = spare;
    for (size_t c = 0; c < TT_COUNT(columns); c++) {
        for (size_t i = 0; i < report->count; i++)
            shown[c] |= fill(cell, &columns[c], &report->cases[i]);
        if (shown[c])
            tt_table_column(&sheet.table, columns[c].name,
                            columns[c].fill == fill_result ? TT_ALIGN_WHOLE : TT_ALIGN_RIGHT);
    }
    for (size_t i = 0; i < report->count; i++) {
        start_row(&sheet, &report->cases[i]);
        for (size_t c = 0; c < TT_COUNT(columns); c++)
            if (shown[c])
                tt_table_text(&sheet.table, fill(cell, &columns[c], &report->cases[i]) ? cell : "");
    }
    close_sheet(&sheet);
}

/* The mean over the trials of each counter. Returns whether any is above 0. */
static bool mean_counts(const struct tt_bench_report *report, const struct tt_bench_case *item, size_t thread,
                        double *means) {
    bool is_active = false;
    for (int column = 0; column < report->plan->count; column++) {
        double sum = 0, counted = 0;
        for (size_t trial = 0; trial < item->trials.count; trial++) {
            double count = tt_bench_case_count(item, trial, thread, column);
            sum += isnan(count) ? 0 : count;
            counted += !isnan(count);
        }
        means[column] = counted > 0 ? sum / counted : NAN;
        is_active |= means[column] > 0;
    }
    return is_active;
}

static void write_counts(struct sheet *sheet, const struct tt_pmu_plan *plan,
                         const struct tt_bench_case *item, size_t thread, const double *means) {
    start_row(sheet, item);
    if (thread == TT_BENCH_ALL_THREADS)
        tt_table_text(&sheet->table, "all");
    else
        tt_table_count(&sheet->table, thread);
    TT_PMU_EACH(i, plan->countable) {
        bool is_whole = !(means[i] < 1000) || means[i] == (double)(int)means[i];
        tt_table_number(&sheet->table, means[i], is_whole ? 0 : means[i] < 0.1 ? 4 : 2);
    }
    struct tt_pmu_figure figures[TT_PMU_MAX_FIGURES];
    bool time_covers_counts =
        item->threads.count == item->trials.count && !item->starts_threads && !item->body.self_timed;
    int count = tt_pmu_figures(plan, means, time_covers_counts ? item->summary.time_ns.value : NAN, figures);
    for (int i = 0; i < count; i++)
        tt_table_number(&sheet->table, figures[i].value, 2);
}

/* The threads get rows of their own once any but the caller has counted something. */
static void write_case_counts(struct sheet *sheet, const struct tt_bench_report *report,
                              const struct tt_bench_case *item) {
    double means[TT_PMU_MAX_COUNTERS];
    size_t threads = item->trials.items[item->trials.count - 1].thread_count;
    bool is_shared = false;
    mean_counts(report, item, TT_BENCH_ALL_THREADS, means);
    write_counts(sheet, report->plan, item, TT_BENCH_ALL_THREADS, means);
    for (size_t thread = 1; thread < threads && !is_shared; thread++)
        is_shared = mean_counts(report, item, thread, means);
    for (size_t thread = 0; is_shared && thread < threads; thread++)
        if (mean_counts(report, item, thread, means))
            write_counts(sheet, report->plan, item, thread, means);
}

static void name_counters(struct tt_table *table, const struct tt_pmu_plan *plan) {
    tt_table_column(table, "thread", TT_ALIGN_RIGHT);
    TT_PMU_EACH(i, plan->countable)
        tt_table_column(table, plan->counters[i].label, TT_ALIGN_RIGHT);
    struct tt_pmu_figure figures[TT_PMU_MAX_FIGURES];
    int count = tt_pmu_figures(plan, (double[TT_PMU_MAX_COUNTERS]){0}, 0, figures);
    for (int i = 0; i < count; i++) {
        char name[CELL];
        tt_snprintf(name, sizeof name, "%s%s", figures[i].name, figures[i].unit);
        tt_table_column(table, name, TT_ALIGN_RIGHT);
    }
}

static void write_counters(const struct tt_bench_report *report, struct tt_output *output) {
    struct sheet sheet;
    tt_output_char(output, '\n');
    if (!open_sheet(&sheet, report, output))
        return;
    name_counters(&sheet.table, report->plan);
    for (size_t i = 0; i < report->count; i++)
        write_case_counts(&sheet, report, &report->cases[i]);
    close_sheet(&sheet);
}

void tt_bench_write_text(const struct tt_bench_report *report, struct tt_output *output) {
    if (report->cases->family > 0)
        tt_output_char(output, '\n');
    write_times(report, output);
    tt_bench_write_advice(report, output);
    if (report->plan && report->plan->countable)
        write_counters(report, output);
}
