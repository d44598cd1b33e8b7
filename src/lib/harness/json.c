/* Google Benchmark's schema. A trial is one of its repetitions, and a batch that repetition's iterations. */
#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/number.h"
#include "cpu/topology.h"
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
                                         "ratio_high"};

enum { MEAN, MEDIAN, DEVIATION, VARIATION, AGGREGATES };
static const char *const aggregate_names[AGGREGATES] = {"mean", "median", "stddev", "cv"};

struct writer {
    struct tt_output *output;
    const char *keys[MOST_FIGURES];
    int figure_count;
    bool has_entry;
};

static void put_key(struct tt_output *output, const char *key) {
    tt_output_string(output, ", ");
    tt_escape_json(output, key, strlen(key));
    tt_output_string(output, ": ");
}

static void put_text(struct tt_output *output, const char *key, const char *text) {
    put_key(output, key);
    tt_escape_json(output, text, strlen(text));
}

/* JSON has no NaN, and the schema no null. */
static void put_number(struct tt_output *output, const char *key, double value) {
    if (!isfinite(value))
        return;
    put_key(output, key);
    output->next = tt_put_double(tt_output_reserve(output, TT_NUMBER_ROOM), value);
}

static void write_caches(struct tt_output *output) {
    const char *separator = "";
    tt_output_string(output, ",\n    \"caches\": [");
    for (int index = 0;; index++) {
#define CACHE_FILE(name) "", TT_CPU_FOLDER "/cpu0/cache/index%d/" name, index
        char type[32];
        TimeTraceCpuSet sharing;
        if (tt_cpu_read_text(type, sizeof type, CACHE_FILE("type")) <= 0)
            break;
        int level = (int)tt_cpu_read_number(CACHE_FILE("level"));
        tt_cpu_read_list(&sharing, CACHE_FILE("shared_cpu_list"));
        tt_output_printf(output, "%s\n      {\"level\": %d", separator, level);
        put_text(output, "type", type);
        put_number(
            output, "size",
            (double)tt_cpu_cache_size("", 0, level, *type == 'I' ? TT_CACHE_INSTRUCTION : TT_CACHE_DATA));
        put_number(output, "num_sharing", TimeTraceCpuSet_count(&sharing));
        tt_output_char(output, '}');
        separator = ",";
    }
    tt_output_char(output, ']');
}

static long megahertz(void) {
    long kilohertz = tt_cpu_read_number("", TT_CPU_FOLDER "/cpu0/cpufreq/cpuinfo_max_freq");
    char *field = kilohertz > 0 ? NULL : tt_cpu_read_field("", "/proc/cpuinfo", "cpu MHz");
    long result = field ? strtol(field, NULL, 10) : kilohertz > 0 ? kilohertz / 1000 : 0;
    free(field);
    return result;
}

static void write_context(struct tt_output *output, const char *program) {
    char date[40] = "", governor[40];
    struct utsname machine = {0};
    struct tm parts;
    TimeTraceCpuSet online;
    double load[3] = {0};
    if (gmtime_r(&(time_t){time(NULL)}, &parts))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S+00:00", &parts);
    uname(&machine);
    tt_cpu_online("", &online);
    getloadavg(load, 3);
    bool scales =
        tt_cpu_read_text(governor, sizeof governor, "", TT_CPU_FOLDER "/cpu0/cpufreq/scaling_governor") > 0 &&
        strcmp(governor, "performance") != 0;

    tt_output_printf(output, "  \"context\": {\n    \"date\": \"%s\"", date);
    put_text(output, "host_name", machine.nodename);
    put_text(output, "executable", program);
    tt_output_printf(output, ",\n    \"num_cpus\": %d, \"mhz_per_cpu\": %ld, \"cpu_scaling_enabled\": %s",
                     TimeTraceCpuSet_count(&online), megahertz(), scales ? "true" : "false");
    write_caches(output);
    tt_output_printf(output, ",\n    \"load_avg\": [%.2f, %.2f, %.2f]", load[0], load[1], load[2]);
    put_text(output, "library_version", "timetrace " TIMETRACE_VERSION);
    tt_output_string(output, ", \"library_build_type\": \"release\", \"json_schema_version\": 1\n  },\n");
}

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
    put_number(output, "family_index", (double)item->family);
    put_number(output, "per_family_instance_index", (double)item->place);
    put_text(output, "run_name", item->full_name);
    put_text(output, "run_type", aggregate ? "aggregate" : "iteration");
    put_number(output, "repetitions", (double)item->trials.count);
    put_number(output, "threads", 1);
    put_number(output, "iterations", (double)(aggregate ? item->trials.count : item->batch));
    put_text(output, "time_unit", "ns");
    for (int i = 0; i < writer->figure_count; i++)
        put_number(output, writer->keys[i], figures[i]);
    if (item->summary.unstable)
        put_text(output, "label", "unstable");
}

static void put_error(struct tt_output *output, const struct tt_bench_case *item, double error) {
    put_number(output, "error", error);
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
    put_number(writer->output, "repetition_index", (double)number);
    put_number(writer->output, "analysis_ns", item->analysis_ns);
    put_error(writer->output, item, item->trials.items[number].error);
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
        put_text(output, "aggregate_name", aggregate_names[kind]);
        put_text(output, "aggregate_unit", kind == VARIATION ? "percentage" : "time");
        put_error(output, item, item->summary.error);
        if (kind == MEDIAN) {
            put_number(output, "ratio", item->summary.ratio.median);
            put_number(output, "ratio_low", item->summary.ratio.low);
            put_number(output, "ratio_high", item->summary.ratio.high);
        }
        tt_output_char(output, '}');
    }
}

void tt_bench_write_json(const struct tt_bench_report *report, struct tt_output *output) {
    struct writer writer = {.output = output,
                            .figure_count = FIRST_COUNTER + tt_bench_report_counters(report)};
    struct tt_intern taken = {0};
    for (size_t i = 0; i < TT_COUNT(other_keys); i++)
        tt_bench_report_claim(&taken, other_keys[i], output);
    for (int i = 0; i < writer.figure_count; i++)
        writer.keys[i] = tt_bench_report_claim(
            &taken, i < FIRST_COUNTER ? figure_keys[i] : report->plan->counters[i - FIRST_COUNTER].label,
            output);

    tt_output_string(output, "{\n");
    write_context(output, report->program);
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
