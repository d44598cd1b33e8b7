#include "benchmarks/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/number.h"
#include "benchmarks/json.h"

/* About 30 years. Sums and squares of such times stay finite. */
#define MOST_NS 1e18

static const struct {
    const char *key, *title;
} facts[TT_FACTS] = {
    [TT_FACT_HOST] = {"host_name", "host"},
    [TT_FACT_MODEL] = {"cpu_model", "CPU"},
    [TT_FACT_ARCHITECTURE] = {"architecture", "architecture"},
    [TT_FACT_CPUS] = {"num_cpus", "number of CPUs"},
    [TT_FACT_MHZ] = {"mhz_per_cpu", "MHz"},
    [TT_FACT_SCALING] = {"cpu_scaling_enabled", "frequency scaling"},
    [TT_FACT_CACHES] = {"caches", "caches"},
    [TT_FACT_KERNEL] = {"kernel", "kernel"},
};

const char *tt_fact_title(enum tt_fact fact) {
    return facts[fact].title;
}

/* One CPU's reported frequency wanders, and 0 stands for an unknown one. */
static bool is_same_frequency(const char *first, const char *second) {
    double a = tt_strtod(first, NULL), b = tt_strtod(second, NULL);
    return a == 0 || b == 0 || fabs(a - b) <= 0.1 * fmax(a, b);
}

enum tt_fact tt_facts_next_difference(const struct tt_facts *first, const struct tt_facts *second,
                                      enum tt_fact from) {
    for (; from < TT_FACTS; from++) {
        const char *a = first->texts[from], *b = second->texts[from];
        if (*a && *b && strcmp(a, b) != 0 && !(from == TT_FACT_MHZ && is_same_frequency(a, b)))
            break;
    }
    return from;
}

static void read_cache_sizes(struct tt_json *json, char *text) {
    for (tt_json_open(json, '['); tt_json_next_element(json);) {
        tt_json_open(json, '{');
        for (const char *key; (key = tt_json_next_key(json));) {
            size_t length = strlen(text);
            if (strcmp(key, "size") == 0)
                tt_snprintf(text + length, TT_FACT_SIZE - length, "%s%g KiB", length ? ", " : "",
                            tt_json_number(json) / 1024);
            else
                tt_json_skip(json);
        }
    }
}

static void read_fact(struct tt_json *json, enum tt_fact fact, char *text) {
    if (fact == TT_FACT_CACHES)
        read_cache_sizes(json, text);
    else if (fact == TT_FACT_SCALING)
        tt_snprintf(text, TT_FACT_SIZE, "%s", tt_json_boolean(json) ? "on" : "off");
    else if (tt_json_peek(json) == '"')
        tt_snprintf(text, TT_FACT_SIZE, "%s", tt_json_string(json));
    else
        tt_snprintf(text, TT_FACT_SIZE, "%g", tt_json_number(json));
}

static void read_context(struct tt_json *json, struct tt_facts *machine) {
    tt_json_open(json, '{');
    for (const char *key; (key = tt_json_next_key(json));) {
        enum tt_fact fact = 0;
        while (fact < TT_FACTS && strcmp(key, facts[fact].key) != 0)
            fact++;
        if (fact < TT_FACTS && tt_json_peek(json) != 'n')
            read_fact(json, fact, machine->texts[fact]);
        else
            tt_json_skip(json);
    }
}

struct entry {
    const char *name, *run_name, *unit;
    double real_time, own_time, blur;
    bool is_aggregate, is_mean, is_skipped, has_failed, is_unverified;
};

static struct entry read_entry(struct tt_json *json) {
    struct entry entry = {.unit = "ns", .real_time = NAN, .own_time = NAN};
    tt_json_open(json, '{');
    for (const char *key; (key = tt_json_next_key(json));) {
        if (strcmp(key, "name") == 0)
            entry.name = tt_json_string(json);
        else if (strcmp(key, "run_name") == 0)
            entry.run_name = tt_json_string(json);
        else if (strcmp(key, "aggregate_name") == 0)
            entry.is_mean = strcmp(tt_json_string(json), "mean") == 0;
        else if (strcmp(key, "run_type") == 0)
            entry.is_aggregate = strcmp(tt_json_string(json), "aggregate") == 0;
        else if (strcmp(key, "time_unit") == 0)
            entry.unit = tt_json_string(json);
        else if (strcmp(key, "real_time") == 0)
            entry.real_time = tt_json_number(json);
        else if (strcmp(key, "own_time") == 0)
            entry.own_time = tt_json_number(json);
        else if (strcmp(key, "blur") == 0)
            entry.blur = tt_json_number(json);
        else if (strcmp(key, "skipped") == 0)
            entry.is_skipped = tt_json_boolean(json);
        else if (strcmp(key, "error_occurred") == 0)
            entry.has_failed = tt_json_boolean(json);
        else if (strcmp(key, "unverified") == 0)
            entry.is_unverified = tt_json_boolean(json);
        else
            tt_json_skip(json);
    }
    return entry;
}

static double nanoseconds_in(const char *unit) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    for (size_t i = 0; i < TT_COUNT(units); i++)
        if (strcmp(unit, units[i]) == 0)
            return pow(1000, (double)i);
    return NAN;
}

static int add_trial(struct tt_results *results, const struct entry *entry, double time_ns, double scale) {
    int number = tt_intern_add(&results->names, entry->name, strlen(entry->name));
    struct tt_benchmark *benchmark = number < 0 ? NULL : tt_array_at(&results->benchmarks, number);
    if (!benchmark)
        return tt_error_no_memory();
    benchmark->has_failed |= entry->has_failed;
    benchmark->is_unverified |= entry->is_unverified;
    benchmark->blur_ns = fmax(benchmark->blur_ns, entry->blur * scale);
    size_t run = results->machines.count;
    bool is_new_run = !benchmark->runs.count || benchmark->runs.items[benchmark->runs.count - 1].run != run;
    if (!tt_array_reserve(&benchmark->times, benchmark->times.count + 1) ||
        !tt_array_reserve(&benchmark->wall_times, benchmark->wall_times.count + 1) ||
        (is_new_run && !tt_array_push(&benchmark->runs)))
        return -ENOMEM;
    struct tt_result_run *last = &benchmark->runs.items[benchmark->runs.count - 1];
    *last = (struct tt_result_run){run, last->count + 1, last->sum + time_ns};
    benchmark->times.items[benchmark->times.count++] = time_ns;
    benchmark->wall_times.items[benchmark->wall_times.count++] = entry->real_time * scale;
    return 0;
}

/* Returns how many trials there were, or -ENOMEM. */
static long read_trials(struct tt_json *json, struct tt_results *results) {
    long trials = 0;
    for (tt_json_open(json, '['); tt_json_next_element(json);) {
        struct entry entry = read_entry(json);
        if (!json->problem && entry.is_mean && entry.run_name &&
            tt_intern_add(&results->aggregated, entry.run_name, strlen(entry.run_name)) < 0)
            return -ENOMEM;
        if (json->problem || entry.is_aggregate || entry.is_skipped)
            continue;
        double scale = nanoseconds_in(entry.unit);
        double time_ns = scale * (isnan(entry.own_time) ? entry.real_time : entry.own_time);
        if (!entry.name)
            tt_json_fail(json, "a benchmark has no \"name\"");
        else if (isnan(scale))
            tt_json_fail(json, "a \"time_unit\" is not ns, us, ms or s");
        else if (!(entry.real_time >= 0) || !(fabs(time_ns) < MOST_NS) ||
                 !(fabs(entry.blur * scale) < MOST_NS))
            tt_json_fail(json, "a benchmark's \"real_time\" is missing, negative or past 1e18 ns");
        else if (add_trial(results, &entry, time_ns, scale))
            return -ENOMEM;
        trials++;
    }
    return trials;
}

int tt_results_parse(struct tt_results *results, char *text, size_t size, const char *path) {
    if (memchr(text, '\0', size))
        return tt_error(EINVAL, "%s is not UTF-8 text; save a benchmark's JSON with its --output", path);
    struct tt_json json = {.at = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0), .end = text + size};
    struct tt_facts *machine = tt_array_push(&results->machines);
    if (!machine)
        return -ENOMEM;
    long trials = 0;
    bool has_list = false;
    tt_json_open(&json, '{');
    for (const char *key; trials >= 0 && (key = tt_json_next_key(&json));) {
        if (strcmp(key, "context") == 0) {
            read_context(&json, machine);
        } else if (strcmp(key, "benchmarks") == 0) {
            has_list = true;
            trials = read_trials(&json, results);
        } else {
            tt_json_skip(&json);
        }
    }
    if (trials < 0)
        return (int)trials;
    tt_json_finish(&json);
    if (json.problem)
        return tt_error(EINVAL, "%s:%zu: not a benchmark's JSON: %s", path, json.lines_before + 1,
                        json.problem);
    if (!has_list)
        return tt_error(
            EINVAL, "%s has no \"benchmarks\"; give the JSON that a benchmark program saves with --output",
            path);
    return trials ? 0 : tt_error(EINVAL, "%s holds no trials; aggregates alone cannot be judged", path);
}

const char *tt_results_next_without_trials(const struct tt_results *results, size_t *place) {
    while (*place < results->aggregated.keys.count) {
        const char *name = results->aggregated.keys.items[(*place)++].bytes;
        if (tt_intern_find(&results->names, name, strlen(name)) < 0)
            return name;
    }
    return NULL;
}

void tt_results_free(struct tt_results *results) {
    for (size_t i = 0; i < results->benchmarks.count; i++) {
        free(results->benchmarks.items[i].times.items);
        free(results->benchmarks.items[i].wall_times.items);
        free(results->benchmarks.items[i].runs.items);
    }
    free(results->benchmarks.items);
    free(results->machines.items);
    tt_intern_free(&results->names);
    tt_intern_free(&results->aggregated);
}
