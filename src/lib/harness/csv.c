/* One row for each trial and thread. */
#include <math.h>

#include "base/escape.h"
#include "base/number.h"
#include "harness/report.h"
#include "harness/summary.h"

static const char *const columns[] = {"group",       "name",      "trial",       "thread",    "tid",
                                      "batch",       "time_ns",   "analysis_ns", "ops_per_s", "bytes_per_s",
                                      "flops_per_s", "correct",   "error",       "median_ns", "unstable",
                                      "ratio",       "ratio_low", "ratio_high",  "verdict"};
/* After the parameters and the counters. */
static const char *const last_columns[] = {"own_ns", "mean_ns", "skewed", "doubt", "unverified"};

static void put_text(struct tt_output *output, const char *text) {
    tt_output_char(output, ',');
    if (text)
        tt_escape_csv(output, text, strlen(text));
}

/* Twelve figures keep a count exact without showing the noise of binary fractions. */
static void put_number(struct tt_output *output, double value) {
    tt_output_char(output, ',');
    if (!isnan(value))
        tt_output_printf(output, value > 1e11 && value < 1e19 ? "%.0f" : "%.12g", value);
}

static void put_measure(struct tt_output *output, double value) {
    tt_output_char(output, ',');
    if (isfinite(value))
        tt_output_printf(output, value >= 1e4 ? "%.1f" : "%.6g", value);
}

static void put_parameter(struct tt_output *output, const char *value) {
    /* A negative number is no formula, and should stay a number. */
    if (value && value[0] == '-' && value[1] && !value[1 + strspn(value + 1, "0123456789.")])
        tt_output_printf(output, ",%s", value);
    else
        put_text(output, value);
}

static void put_trial(struct tt_output *output, const struct tt_bench_case *item,
                      const struct tt_bench_trial *trial) {
    put_number(output, (double)item->batch);
    put_measure(output, trial->time_ns);
    put_measure(output, item->analysis_ns);
    for (int unit = 0; unit < TT_BENCH_UNITS; unit++)
        put_measure(output, tt_bench_case_rate(item, unit, trial->time_ns));
    if (!item->description.verify)
        tt_output_string(output, ",,");
    else if (isnan(trial->error))
        tt_output_string(output, ",0,nan");
    else
        tt_output_printf(output, ",%d,%g", tt_bench_case_accepts(item, trial->error), trial->error);
}

static void put_summary(struct tt_output *output, const struct tt_bench_summary *summary) {
    put_measure(output, summary->median_ns);
    put_number(output, summary->unstable);
    put_measure(output, summary->ratio.value);
    put_measure(output, summary->ratio.low);
    put_measure(output, summary->ratio.high);
    put_text(output, tt_bench_verdict_name(summary->verdict));
}

static void write_row(const struct tt_bench_report *report, struct tt_output *output,
                      const struct tt_intern *parameters, const struct tt_bench_case *item, size_t number,
                      size_t thread) {
    const struct tt_bench_trial *trial = &item->trials.items[number];
    const struct tt_bench_thread *counted =
        trial->thread_count ? &item->threads.items[trial->first_thread + thread] : NULL;
    tt_escape_csv(output, item->group, strlen(item->group));
    put_text(output, item->name);
    put_number(output, (double)number);
    put_number(output, (double)thread);
    put_number(output, counted ? (double)counted->tid : NAN);
    put_trial(output, item, trial);
    put_summary(output, &item->summary);
    for (size_t i = 0; i < parameters->keys.count; i++)
        put_parameter(output, tt_bench_case_parameter(item, parameters->keys.items[i].bytes));
    for (int i = 0; i < tt_bench_report_counters(report); i++)
        put_number(output, counted ? counted->counts[i] : NAN);
    put_measure(output, trial->own_ns);
    put_measure(output, item->summary.time_ns.value);
    put_number(output, item->summary.skewed);
    put_text(output, tt_bench_doubt_name(item->summary.doubt));
    put_number(output, tt_bench_case_is_unverified(item));
    tt_output_char(output, '\n');
}

static void write_header(const struct tt_bench_report *report, struct tt_output *output,
                         const struct tt_intern *parameters) {
    struct tt_intern taken = {0};
    for (size_t i = 0; i < TT_COUNT(columns); i++)
        tt_output_printf(output, "%s%s", i ? "," : "", tt_table_claim(&taken, columns[i], output));
    for (size_t i = 0; i < parameters->keys.count; i++)
        put_text(output, tt_table_claim(&taken, parameters->keys.items[i].bytes, output));
    for (int i = 0; i < tt_bench_report_counters(report); i++)
        put_text(output, tt_table_claim(&taken, report->plan->counters[i].label, output));
    for (size_t i = 0; i < TT_COUNT(last_columns); i++)
        put_text(output, tt_table_claim(&taken, last_columns[i], output));
    tt_output_char(output, '\n');
    tt_intern_free(&taken);
}

void tt_bench_write_csv(const struct tt_bench_report *report, struct tt_output *output) {
    struct tt_intern parameters = tt_bench_report_parameters(report, output);
    write_header(report, output, &parameters);
    for (const struct tt_bench_case *item = report->cases; item < report->cases + report->count; item++)
        for (size_t trial = 0; trial < item->trials.count; trial++)
            for (size_t thread = 0; thread == 0 || thread < item->trials.items[trial].thread_count; thread++)
                write_row(report, output, &parameters, item, trial, thread);
    tt_intern_free(&parameters);
}
