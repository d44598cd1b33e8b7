#include "harness/options.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/shield.h"

static int set_count(uint64_t *count, const char *name, const char *value, uint64_t least, uint64_t most) {
    if (tt_parse_is_word(value, "auto"))
        *count = TT_BENCH_AUTO;
    else if (!tt_parse_u64(value, count) || *count < least || *count > most)
        return tt_error(EINVAL, "bad %s \"%s\": give a number from %" PRIu64 " to %" PRIu64 ", or auto", name,
                        value, least, most);
    return 0;
}

static int set_trials(struct tt_bench_settings *settings, const char *value) {
    return set_count(&settings->trials, "trials", value, 1, TT_BENCH_MOST_TRIALS);
}

static int set_warmup(struct tt_bench_settings *settings, const char *value) {
    return set_count(&settings->warmup, "warmup", value, 0, TT_BENCH_MOST_TRIALS);
}

static int set_batch(struct tt_bench_settings *settings, const char *value) {
    return set_count(&settings->batch, "batch", value, 1, TT_BENCH_MOST_BATCH);
}

static int set_time(struct tt_bench_settings *settings, const char *value) {
    if (!tt_parse_duration(value, &settings->time_ns) || settings->time_ns < 0)
        return tt_error(EINVAL, "bad time \"%s\": give one with its unit, such as 200ms or 2s", value);
    return 0;
}

static int set_switch(bool *on, const char *name, const char *value) {
    return tt_parse_switch(value, on) ? 0 : tt_error(EINVAL, "bad %s \"%s\": give on or off", name, value);
}

static int set_flush(struct tt_bench_settings *settings, const char *value) {
    return set_switch(&settings->flush, "flush", value);
}

static int set_list(struct tt_bench_settings *settings, const char *value) {
    return set_switch(&settings->list, "list", value);
}

static int set_format(struct tt_bench_settings *settings, const char *value) {
    return tt_table_parse_format(value, &settings->format);
}

static void free_filter(struct tt_bench_settings *settings) {
    if (settings->filter)
        regfree(settings->filter);
    free(settings->filter);
}

static int set_filter(struct tt_bench_settings *settings, const char *value) {
    regex_t *filter = malloc(sizeof *filter);
    if (!filter)
        return tt_error_no_memory();
    int problem = regcomp(filter, value, REG_EXTENDED | REG_NOSUB);
    if (problem) {
        char reason[100];
        regerror(problem, filter, reason, sizeof reason);
        free(filter);
        return tt_error(EINVAL, "bad filter \"%s\": %s", value, reason);
    }
    free_filter(settings);
    settings->filter = filter;
    return 0;
}

static int set_text(char **text, const char *value) {
    free(*text);
    *text = strdup(value);
    return *text ? 0 : tt_error_no_memory();
}

static int set_counters(struct tt_bench_settings *settings, const char *value) {
    return set_text(&settings->counters, value);
}

static int set_output(struct tt_bench_settings *settings, const char *value) {
    return *value ? set_text(&settings->output, value)
                  : tt_error(EINVAL, "bad output \"\": give a file, or - for stdout");
}

static int set_cpu(struct tt_bench_settings *settings, const char *value) {
    return TimeTraceCpuSet_parse(&settings->cpus, value);
}

static const struct setting {
    const char *name;
    const char *placeholder; /* NULL for a switch */
    const char *help;
    int (*set)(struct tt_bench_settings *settings, const char *value);
    bool shapes_report;
} known[] = {
    {"filter", "REGEX", "run only what matches, in the form GROUP/NAME/PARAMETER:VALUE", set_filter, false},
    {"trials", "N", "timed trials of each implementation (auto: until the result is precise)", set_trials,
     false},
    {"time", "TIME", "how long automatic trials of each implementation may take (500ms)", set_time, false},
    {"warmup", "N", "untimed trials before those (auto)", set_warmup, false},
    {"batch", "N", "calls of the body in a trial (auto)", set_batch, false},
    {"flush", NULL, "empty the data caches before each trial", set_flush, false},
    {"cpu", "LIST", "keep the threads on these CPUs", set_cpu, false},
    {"counters", "LIST", "count these events in each thread, or none; see `timetrace counters`", set_counters,
     true},
    {"format", "FORMAT", "table, csv, or json in Google Benchmark's schema", set_format, true},
    {"output", "FILE", "also save the results, for `timetrace diff`: as JSON, or as CSV in FILE.csv",
     set_output, true},
    {"list", NULL, "print the names of the benchmarks, and run none", set_list, true},
};

static const struct setting *find(const char *name, size_t length) {
    for (size_t i = 0; i < TT_COUNT(known); i++)
        if (strlen(known[i].name) == length && memcmp(known[i].name, name, length) == 0)
            return &known[i];
    return NULL;
}

static int print_help(const char *program) {
    TT_SHIELD_WRITES();
    printf("Usage: %s [OPTION]...\n\nRuns this program's benchmarks.\n\nOptions:\n", program);
    for (const struct setting *setting = known; setting < known + TT_COUNT(known); setting++)
        printf("  --%s %-*s %s\n", setting->name, 14 - (int)strlen(setting->name),
               setting->placeholder ? setting->placeholder : "", setting->help);
    printf("\nExample:\n  %s --cpu 1 --counters ipc --format csv > results.csv\n", program);
    fflush(stdout);
    return tt_error(ECANCELED, "only the help was asked for");
}

int tt_bench_settings_parse(struct tt_bench_settings *settings, int count, char *const *words) {
    *settings = (struct tt_bench_settings){
        .trials = TT_BENCH_AUTO, .warmup = TT_BENCH_AUTO, .batch = TT_BENCH_AUTO, .time_ns = 500e6};
    for (int i = 1; i < count; i++) {
        const char *word = words[i], *end = word + strcspn(word, "=");
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            return print_help(words[0]);
        const struct setting *setting = strncmp(word, "--", 2) == 0 ? find(word + 2, end - word - 2) : NULL;
        if (!setting)
            return tt_error(EINVAL, "unknown option \"%s\"; see `%s --help`", word, words[0]);
        if (setting->placeholder && !*end && i + 1 == count)
            return tt_error(EINVAL, "%s needs a value (%s)", word, setting->placeholder);
        int status = setting->set(settings, *end ? end + 1 : setting->placeholder ? words[++i] : "on");
        if (status)
            return status;
        settings->on_command_line |= 1u << (setting - known);
    }
    return 0;
}

int tt_bench_settings_set(struct tt_bench_settings *settings, const char *name, const char *value,
                          bool has_run) {
    if (!name || !value)
        return tt_error(EINVAL, "a benchmark's setting needs a name and a value");
    const struct setting *setting = find(name, strlen(name));
    if (!setting)
        return tt_error(EINVAL, "a benchmark has no setting \"%s\"; its --help lists them", name);
    if (has_run && setting->shapes_report)
        return tt_error(EINVAL, "\"%s\" holds for the whole report: set it before the first run", name);
    return settings->on_command_line & 1u << (setting - known) ? 0 : setting->set(settings, value);
}

void tt_bench_settings_free(struct tt_bench_settings *settings) {
    free_filter(settings);
    free(settings->counters);
    free(settings->output);
}
