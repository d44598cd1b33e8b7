#include "counters/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "pmu/nearest.h"

enum {
    ALL_OPTIONS =
        TIMETRACE_COUNTERS_NET | TIMETRACE_COUNTERS_LAST | TIMETRACE_COUNTERS_CSV | TIMETRACE_COUNTERS_JSON
};

static uint64_t less(uint64_t total, uint64_t overhead, uint64_t times) {
    return total > overhead * times ? total - overhead * times : 0;
}

static struct tt_result_line *add_count(struct tt_result *result, const char *label, const char *unit,
                                        uint64_t count) {
    struct tt_result_line *line = &result->lines[result->count++];
    *line =
        (struct tt_result_line){label, "", unit, .is_count = true, .count = count, .value = (double)count};
    return line;
}

static void add_figure(struct tt_result *result, const char *label, const char *suffix, const char *unit,
                       double value, bool is_scaled) {
    enum tt_pmu_quality quality = !isfinite(value) ? TT_PMU_NOT_COUNTED
                                  : is_scaled      ? TT_PMU_SCALED
                                                   : TT_PMU_EXACT;
    result->lines[result->count++] = (struct tt_result_line){label, suffix, unit, quality, .value = value};
}

static void add_counter(struct tt_result *result, const struct tt_tally_sums *sums, int index,
                        uint64_t overheads) {
    const struct tt_tally *tally = result->tally;
    const struct tt_pmu_counter *counter = &tally->counters->plan->counters[index];
    uint64_t count;
    enum tt_pmu_quality quality = tt_pmu_totals_get(&sums->counts, index, &count);
    /* Before any region, a counter that works has counted nothing. */
    if (!sums->stretches && tally->before.reading.valid >> index & 1)
        quality = TT_PMU_EXACT;
    struct tt_result_line *line =
        add_count(result, counter->label, counter->role == TT_PMU_ROLE_TASK_CLOCK ? "ns" : "",
                  less(count, tally->overhead[index], overheads));
    double running = (double)sums->counts.running_ns[index];
    line->quality = quality;
    if (quality == TT_PMU_SCALED)
        line->running = running / (running + (double)sums->counts.waiting_ns[index]);
    if (quality == TT_PMU_NOT_COUNTED)
        line->value = NAN;
}

static void add_derived(struct tt_result *result, const struct tt_pmu_plan *plan, double wall_ns,
                        double operations) {
    struct tt_pmu_figure figures[TT_PMU_MAX_FIGURES];
    double counts[TT_PMU_MAX_COUNTERS] = {0};
    uint32_t scaled = 0;
    for (int i = 0; i < plan->count; i++) {
        counts[i] = result->lines[i].value;
        scaled |= (uint32_t)(result->lines[i].quality == TT_PMU_SCALED) << i;
    }
    int count = tt_pmu_figures(plan, counts, result->tally->counts_all_threads ? NAN : wall_ns, figures);
    for (int i = 0; i < count; i++)
        add_figure(result, figures[i].name, "", figures[i].unit, figures[i].value,
                   figures[i].inputs & scaled);
    if (operations == 0)
        return;
    /* Wall-time follows the counters. */
    for (int i = 0; i <= plan->count; i++) {
        const struct tt_result_line *line = &result->lines[i];
        add_figure(result, line->label, "/op", line->unit, line->value / operations,
                   line->quality == TT_PMU_SCALED);
    }
    add_figure(result, "Operations", "/s", "", wall_ns > 0 ? operations / wall_ns * 1e9 : NAN, false);
}

int tt_result_begin(struct tt_result *result, TimeTraceCounters *counters, int options) {
    if (options & ~ALL_OPTIONS)
        return tt_error(EINVAL, "0x%x is not made of the TIMETRACE_COUNTERS_ options", options);
    int status = tt_tally_get(counters, &result->tally);
    if (status)
        return status;
    struct tt_tally *tally = result->tally;
    result->was_running = tt_tally_pause(tally);
    result->lines = malloc((2 * TT_PMU_MAX_COUNTERS + TT_PMU_MAX_FIGURES + 5) * sizeof *result->lines);
    if (!result->lines)
        status = tt_error_no_memory();
    else if (options & TIMETRACE_COUNTERS_NET)
        status = tt_tally_calibrate(tally);
    if (status) {
        tt_result_end(result);
        return status;
    }
    const struct tt_tally_sums *sums = options & TIMETRACE_COUNTERS_LAST ? &tally->last : &tally->totals;
    uint64_t overheads = options & TIMETRACE_COUNTERS_NET ? sums->stretches : 0;
    uint64_t wall_ns = TimeTraceClock_toNanoseconds(less(sums->ticks, tally->overhead_ticks, overheads));
    result->count = 0;
    for (int i = 0; i < counters->plan->count; i++)
        add_counter(result, sums, i, overheads);
    add_count(result, "Wall-time", "ns", wall_ns);
    add_count(result, "Regions", "", sums->regions);
    add_count(result, "Operations", "", sums->operations);
    add_derived(result, counters->plan, (double)wall_ns, (double)sums->operations);
    return 0;
}

void tt_result_end(const struct tt_result *result) {
    free(result->lines);
    tt_tally_resume(result->tally, result->was_running);
}

const char *tt_result_problem(struct tt_result *result, int line) {
    const struct tt_tally *tally = result->tally;
    const struct tt_pmu_plan *plan = tally->counters->plan;
    if (line >= plan->count)
        return "it needs a count that is missing or zero";
    if (plan->counters[line].error)
        return plan->counters[line].problem;
    if (tally->after.reading.valid >> line & 1)
        return "it never had its turn on the PMU; count fewer events at once, or a region of many "
               "milliseconds";
    tt_pmu_reader_problem(tally->reader, line, result->problem);
    return result->problem;
}

static bool is_named(const struct tt_result_line *line, const char *label) {
    size_t length = strlen(line->label);
    return strncmp(label, line->label, length) == 0 && strcmp(label + length, line->suffix) == 0;
}

/* Returns as the public calls do. */
static int find(struct tt_result *result, const char *label, bool wants_count, struct tt_result_line *found) {
    for (int i = 0; i < result->count; i++) {
        *found = result->lines[i];
        if (!is_named(found, label))
            continue;
        if (wants_count && !found->is_count)
            return tt_error(ENOENT, "\"%s\" is not a count; get it with TimeTraceCounters_figure()", label);
        if (found->quality == TT_PMU_NOT_COUNTED)
            return tt_error(ENODATA, "cannot count \"%s\": %s", label, tt_result_problem(result, i));
        return found->quality == TT_PMU_SCALED ? TIMETRACE_COUNTERS_SCALED : 0;
    }
    struct tt_pmu_nearest nearest = {.wanted = label};
    for (int i = 0; i < result->count; i++)
        tt_pmu_nearest_offer(&nearest, result->lines[i].label);
    tt_pmu_nearest_fail(&nearest, "label");
    return -ENOENT;
}

static int look_up(TimeTraceCounters *counters, const char *label, int options, uint64_t *count,
                   double *value) {
    struct tt_result result;
    struct tt_result_line line = {0};
    int status = tt_result_begin(&result, counters, options);
    if (status)
        return status;
    status = find(&result, label ? label : "", count != NULL, &line);
    if (status >= 0 && count)
        *count = line.count;
    if (status >= 0 && value)
        *value = line.value;
    tt_result_end(&result);
    return status;
}

int TimeTraceCounters_read(TimeTraceCounters *counters, const char *label, int options, uint64_t *count) {
    return look_up(counters, label, options, count, NULL);
}

int TimeTraceCounters_figure(TimeTraceCounters *counters, const char *label, int options, double *value) {
    return look_up(counters, label, options, NULL, value);
}
