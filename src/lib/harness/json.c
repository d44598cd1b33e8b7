/* Google Benchmark's schema. A trial is one of its repetitions, and a batch that repetition's iterations. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/escape.h"
#include "harness/context.h"
#include "harness/report.h"
#include "harness/summary.h"
#include "stats/stats.h"

/* The figures that each trial has, and each aggregate. The counters come after these. */
enum { REAL_TIME, CPU_TIME, FIRST_RATE, FIRST_COUNTER = FIRST_RATE + TT_BENCH_UNITS };
enum { MOST_FIGURES = FIRST_COUNTER + TT_PMU_MAX_COUNTERS };
static const char *const figure_keys[FIRST_COUNTER] = {"real_time", "cpu_time", "items_per_second",
                                                       "bytes_per_second", "flops_per_second"};
static const char *const other_keys[] = {"name",
                                         "family_index",
                                         "per_family_instance_index",
                                         "run_name",
                                         "run_type",
                                         "repetitions",
                                         "repetition_index",
                                         "threads",
                                         "iterations",
                                         "time_unit",
                                         "aggregate_name",
                                         "aggregate_unit",
                                         "error_occurred",
                                         "error_message",
                                         "label",
                                         "analysis_ns",
                                         "error",
                                         "ratio",
                                         "ratio_low",
                                         "ratio_high",
                                         "own_time",
                                         "blur",
                                         "verdict",
                                         "doubt",
                                         "skewed",
                                         "unverified"};

enum { MEAN, MEDIAN, DEVIATION, VARIATION, AGGREGATES };
static const char *const aggregate_names[AGGREGATES] = {"mean", "median", "stddev", "cv"};

struct writer {
    struct tt_output *output;
    const char *keys[MOST_FIGURES];
    int figure_count;
    bool has_entry;
};

static double figure_of(const struct tt_bench_case *item, size_t number, int figure) {
    const struct tt_bench_trial *trial = &item->trials.items[number];
    if (figure >= FIRST_COUNTER)
        return tt_bench_case_count(item, number, TT_BENCH_ALL_THREADS, figure - FIRST_COUNTER);
    if (figure >= FIRST_RATE)
        return tt_bench_case_rate(item, figure - FIRST_RATE, trial->time_ns);
    return figure == CPU_TIME ? trial->time_ns * trial->cpu_share : trial->time_ns;
}

/* `aggregate` is NULL for a trial. The caller may add keys, and closes the object. */
static void start_entry(struct writer *writer, const struct tt_bench_case *item, const char *aggregate,
                        const double *figures) {
    struct tt_output *output = writer->output;
    char *name;
    if (asprintf(&name, "%s%s%s", item->full_name, aggregate ? "_" : "", aggregate ? aggregate : "") < 0) {
        output->status = -ENOMEM;
        return;
    }
    tt_output_string(output, writer->has_entry ? ",\n    {\"name\": " : "\n    {\"name\": ");
    writer->has_entry = true;
    tt_escape_json(output, name, strlen(name));
    free(name);
    tt_bench_json_number(output, "family_index", (double)item->family);
    tt_bench_json_number(output, "per_family_instance_index", (double)item->place);
    tt_bench_json_text(output, "run_name", item->full_name);
    tt_bench_json_text(output, "run_type", aggregate ? "aggregate" : "iteration");
    tt_bench_json_number(output, "repetitions", (double)item->trials.count);
    tt_bench_json_number(output, "threads", 1);
    tt_bench_json_number(output, "iterations", (double)(aggregate ? item->trials.count : item->batch));
    tt_bench_json_text(output, "time_unit", "ns");
    for (int i = 0; i < writer->figure_count; i++)
        tt_bench_json_number(output, writer->keys[i], figures[i]);
    if (item->summary.unstable)
        tt_bench_json_text(output, "label", "unstable");
}

static void put_error(struct tt_output *output, const struct tt_bench_case *item, double error) {
    tt_bench_json_number(output, "error", error);
    if (item->description.verify && !tt_bench_case_accepts(item, error))
        tt_output_printf(output,
                         ", \"error_occurred\": true, \"error_message\": \"wrong answer: the error is %g\"",
                         error);
}

static void write_trial(struct writer *writer, const struct tt_bench_case *item, size_t number) {
    double figures[MOST_FIGURES];
    for (int i = 0; i < writer->figure_count; i++)
        figures[i] = figure_of(item, number, i);
    start_entry(writer, item, NULL, figures);
    tt_bench_json_number(writer->output, "repetition_index", (double)number);
    tt_bench_json_number(writer->output, "analysis_ns", item->analysis_ns);
    put_error(writer->output, item, item->trials.items[number].error);
    tt_bench_json_number(writer->output, "own_time", item->trials.items[number].own_ns);
    tt_bench_json_number(writer->output, "blur", item->summary.blur_ns);
    if (tt_bench_case_is_unverified(item))
        tt_output_string(writer->output, ", \"unverified\": true");
    tt_output_char(writer->output, '}');
}

/* As in that schema, the deviation is a sample's. */
static void aggregate(const struct tt_bench_case *item, int figure, double *values,
                      double results[][MOST_FIGURES]) {
    size_t count = 0;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < item->trials.count; i++) {
        values[count] = figure_of(item, i, figure);
        if (!isnan(values[count]))
            sum += values[count++];
    }
    double mean = count ? sum / (double)count : NAN;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    double deviation = count > 1 ? tt_stats_sqrt(squares / (double)(count - 1)) : NAN;
    results[MEAN][figure] = mean;
    results[MEDIAN][figure] = count ? tt_stats_median_of_doubles(values, count) : NAN;
    results[DEVIATION][figure] = deviation;
    results[VARIATION][figure] = mean > 0 ? deviation / mean : deviation;
}

static void write_aggregates(struct writer *writer, const struct tt_bench_case *item) {
    struct tt_output *output = writer->output;
    double results[AGGREGATES][MOST_FIGURES], *values = calloc(item->trials.count, sizeof *values);
    if (!values) {
        output->status = -ENOMEM;
        return;
    }
    for (int i = 0; i < writer->figure_count; i++)
        aggregate(item, i, values, results);
    free(values);
    for (int kind = 0; kind < AGGREGATES; kind++) {
        start_entry(writer, item, aggregate_names[kind], results[kind]);
        tt_bench_json_text(output, "aggregate_name", aggregate_names[kind]);
        tt_bench_json_text(output, "aggregate_unit", kind == VARIATION ? "percentage" : "time");
        put_error(output, item, item->summary.error);
        if (kind == MEDIAN) {
            tt_bench_json_number(output, "ratio", item->summary.ratio.value);
            tt_bench_json_number(output, "ratio_low", item->summary.ratio.low);
            tt_bench_json_number(output, "ratio_high", item->summary.ratio.high);
            tt_bench_json_text(output, "verdict", tt_bench_verdict_name(item->summary.verdict));
            tt_bench_json_text(output, "doubt", tt_bench_doubt_name(item->summary.doubt));
            tt_output_printf(output, ", \"skewed\": %s", item->summary.skewed ? "true" : "false");
        }
        tt_output_char(output, '}');
    }
}

void tt_bench_write_json(const struct tt_bench_report *report, struct tt_output *output) {
    struct writer writer = {.output = output,
                            .figure_count = FIRST_COUNTER + tt_bench_report_counters(report)};
    struct tt_intern taken = {0};
    for (size_t i = 0; i < TT_COUNT(other_keys); i++)
        tt_table_claim(&taken, other_keys[i], output);
    for (int i = 0; i < writer.figure_count; i++)
        writer.keys[i] = tt_table_claim(
            &taken, i < FIRST_COUNTER ? figure_keys[i] : report->plan->counters[i - FIRST_COUNTER].label,
            output);

    tt_output_string(output, "{\n");
    tt_bench_json_context(output, report->program);
    tt_output_string(output, "  \"benchmarks\": [");
    for (const struct tt_bench_case *item = report->cases; item < report->cases + report->count; item++) {
        for (size_t i = 0; i < item->trials.count; i++)
            write_trial(&writer, item, i);
        if (item->trials.count > 1)
            write_aggregates(&writer, item);
    }
    tt_output_string(output, "\n  ]\n}\n");
    tt_intern_free(&taken);
}
