#include "benchmarks/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/number.h"
#include "base/warn.h"
#include "harness/summary.h"
#include "stats/stats.h"

#define CONFIDENCE 0.99
enum { MOST_STRETCHES = 10 };

/* A mean, and how far it may be off. */
struct estimate {
    double mean, variance, degrees;
};

static struct estimate estimate_of(const double *values, size_t count) {
    double mean = 0, squares = 0, degrees = (double)count - 1;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (struct estimate){mean, count > 1 ? squares / degrees / (double)count : NAN, degrees};
}

/* From the spread between runs; or with one run, between stretches of its trials. */
static struct estimate estimate_mean(const struct tt_benchmark *benchmark, double *scratch) {
    const struct tt_result_run *runs = benchmark->runs.items;
    if (benchmark->runs.count > 1) {
        for (size_t i = 0; i < benchmark->runs.count; i++)
            scratch[i] = runs[i].sum / (double)runs[i].count;
        return estimate_of(scratch, benchmark->runs.count);
    }
    size_t count = runs->count, stretches = count < MOST_STRETCHES ? count : MOST_STRETCHES;
    for (size_t i = 0; i < stretches; i++) {
        size_t from = count * i / stretches, to = count * (i + 1) / stretches;
        scratch[i] = estimate_of(benchmark->times.items + from, to - from).mean;
    }
    struct estimate estimate = estimate_of(scratch, stretches);
    estimate.mean = runs->sum / (double)count;
    return estimate;
}

static int describe_side(struct tt_change_side *side, struct estimate *estimate) {
    const struct tt_benchmark *benchmark = side->benchmark;
    side->mean = side->median = side->p99 = NAN;
    if (!benchmark)
        return 0;
    size_t count = side->trials = benchmark->times.count;
    double *scratch = calloc(count, sizeof *scratch);
    if (!scratch)
        return tt_error_no_memory();
    *estimate = estimate_mean(benchmark, scratch);
    memcpy(scratch, benchmark->times.items, count * sizeof *scratch);
    side->mean = fmax(estimate->mean, 0);
    side->median = fmax(tt_stats_median_of_doubles(scratch, count), 0);
    side->p99 = fmax(scratch[tt_stats_rank(count, 0.99)], 0);
    memcpy(scratch, benchmark->wall_times.items, count * sizeof *scratch);
    side->wall_median = tt_stats_median_of_doubles(scratch, count);
    free(scratch);
    return 0;
}

/* A single run is as much at the mercy of chance as each of the other side's. */
static void borrow_spread(struct estimate *own, const struct tt_benchmark *benchmark, struct estimate other,
                          const struct tt_benchmark *others) {
    double of_a_run = other.variance * (double)others->runs.count;
    if (benchmark->runs.count == 1 && others->runs.count > 1 && !(own->variance > of_a_run))
        *own = (struct estimate){own->mean, of_a_run, other.degrees};
}

/* The degrees of freedom are Welch's. */
static void judge(struct tt_change_row *row, struct estimate before, struct estimate after) {
    static const enum tt_change verdicts[] = {[TT_BENCH_UNCLEAR] = TT_CHANGE_UNCLEAR,
                                              [TT_BENCH_SAME] = TT_CHANGE_SAME,
                                              [TT_BENCH_FASTER] = TT_CHANGE_FASTER,
                                              [TT_BENCH_SLOWER] = TT_CHANGE_SLOWER};
    const struct tt_benchmark *old = row->sides[0].benchmark, *new = row->sides[1].benchmark;
    /* Against a time that is lost in the blur, only a lower bound on the change is known. */
    double base = fmax(row->sides[0].mean, old->blur_ns), ratio = row->sides[1].mean / base;
    bool is_lost = row->sides[0].mean <= old->blur_ns;
    row->verdict = TT_CHANGE_UNCLEAR;
    if (!isfinite(ratio))
        return;
    borrow_spread(&before, old, after, new);
    borrow_spread(&after, new, before, old);
    double a = before.variance * ratio * ratio, b = after.variance;
    double degrees = (a + b) * (a + b) / (a * a / before.degrees + b * b / after.degrees);
    double t = tt_stats_student_t(degrees, CONFIDENCE);
    struct tt_two_means means = {row->sides[1].mean, base, t * t * after.variance, 0,
                                 t * t * before.variance};
    struct tt_bench_estimate interval =
        tt_bench_ratio_of(&means, (new->blur_ns + ratio * old->blur_ns) / 2 / base);
    if (is_lost)
        interval.high = INFINITY;
    bool is_unfair = tt_bench_allow_for_wall(&interval, row->sides[1].wall_median / row->sides[0].wall_median,
                                             row->sides[1].median / row->sides[0].median);
    row->verdict = verdicts[tt_bench_verdict_on(interval)];
    row->depends_on_others = is_unfair && row->verdict == TT_CHANGE_UNCLEAR;
    row->change = is_lost && row->verdict != TT_CHANGE_SLOWER ? NAN : 100 * (ratio - 1);
    row->low = 100 * (interval.low - 1);
    row->high = 100 * (interval.high - 1);
}

static const struct tt_benchmark *find(const struct tt_results *results, const char *name) {
    int number = tt_intern_find(&results->names, name, strlen(name));
    return number < 0 ? NULL : &results->benchmarks.items[number];
}

static int add_row(struct tt_comparison *comparison, const char *name) {
    struct tt_change_row *row = tt_array_push(&comparison->rows);
    if (!row)
        return -ENOMEM;
    const struct tt_benchmark *old = find(&comparison->sides[0], name),
                              *new = find(&comparison->sides[1], name);
    struct estimate before = {0}, after = {0};
    *row = (struct tt_change_row){name,
                                  {{.benchmark = old}, {.benchmark = new}},
                                  old ? TT_CHANGE_REMOVED : TT_CHANGE_ADDED,
                                  NAN,
                                  NAN,
                                  NAN,
                                  false};
    if (describe_side(&row->sides[0], &before) || describe_side(&row->sides[1], &after))
        return -ENOMEM;
    if (new &&new->has_failed)
        row->verdict = TT_CHANGE_WRONG;
    else if (old && new && old->has_failed)
        row->verdict = TT_CHANGE_UNCLEAR;
    else if (old && new)
        judge(row, before, after);
    comparison->counts[row->verdict]++;
    return 0;
}

int tt_comparison_make(struct tt_comparison *comparison) {
    const struct tt_intern *old = &comparison->sides[0].names, *new = &comparison->sides[1].names;
    int status = 0;
    for (size_t i = 0; !status && i < new->keys.count; i++)
        status = add_row(comparison, new->keys.items[i].bytes);
    for (size_t i = 0; !status && i < old->keys.count; i++)
        if (!find(&comparison->sides[1], old->keys.items[i].bytes))
            status = add_row(comparison, old->keys.items[i].bytes);
    return status;
}

void tt_comparison_free(struct tt_comparison *comparison) {
    tt_results_free(&comparison->sides[0]);
    tt_results_free(&comparison->sides[1]);
    free(comparison->rows.items);
}

const char *tt_change_text(enum tt_change verdict, bool is_for_people) {
    static const char *const texts[TT_CHANGES] = {
        [TT_CHANGE_WRONG] = "wrong", [TT_CHANGE_SLOWER] = "slower",   [TT_CHANGE_FASTER] = "faster",
        [TT_CHANGE_ADDED] = "added", [TT_CHANGE_REMOVED] = "removed", [TT_CHANGE_UNCLEAR] = "unclear",
        [TT_CHANGE_SAME] = "same"};
    return verdict == TT_CHANGE_UNCLEAR && is_for_people ? "cannot tell" : texts[verdict];
}

const char *tt_change_percent_text(char text[TT_CHANGE_TEXT_SIZE], double percent) {
    if (isfinite(percent))
        tt_snprintf(text, TT_CHANGE_TEXT_SIZE, fabs(percent) < 0.05 ? "0.0%%" : "%+.*f%%",
                    fabs(percent) < 100, percent);
    else
        tt_snprintf(text, TT_CHANGE_TEXT_SIZE, isnan(percent) ? "-" : "+∞");
    return text;
}

typedef void speaker(void *context, const char *sentence);

/* Each fact is named once, for the first run that differs from the first of all. */
static void say_machines(const struct tt_comparison *comparison, speaker *say, void *context) {
    const struct tt_results *sides = comparison->sides;
    const struct tt_facts *first = sides[!sides->machines.count].machines.items;
    bool is_said[TT_FACTS] = {0};
    for (const struct tt_results *side = sides; side < sides + 2; side++) {
        for (size_t run = 0; run < side->machines.count; run++) {
            const struct tt_facts *other = &side->machines.items[run];
            for (enum tt_fact fact = 0; (fact = tt_facts_next_difference(first, other, fact)) < TT_FACTS;
                 fact++) {
                char sentence[3 * TT_FACT_SIZE];
                tt_snprintf(sentence, sizeof sentence,
                            "the machines differ in %s: %s against %s; a change may be theirs",
                            tt_fact_title(fact), first->texts[fact], other->texts[fact]);
                if (!is_said[fact])
                    say(context, sentence);
                is_said[fact] = true;
            }
        }
    }
}

static void say_count(size_t count, const char *what, speaker *say, void *context) {
    char sentence[256];
    tt_snprintf(sentence, sizeof sentence, "%zu benchmark%s %s", count, count == 1 ? "" : "s", what);
    if (count)
        say(context, sentence);
}

static void say_without_trials(const struct tt_results *sides, speaker *say, void *context) {
    for (const struct tt_results *side = sides; side < sides + 2; side++) {
        size_t place = 0;
        for (const char *name; (name = tt_results_next_without_trials(side, &place));) {
            char sentence[400];
            tt_snprintf(
                sentence, sizeof sentence,
                "benchmark \"%.200s\" is left out %s: it has only aggregates; turn ReportAggregatesOnly off",
                name, side == sides ? "of the base" : "of the new results");
            say(context, sentence);
        }
    }
}

void tt_comparison_caveats(const struct tt_comparison *comparison, speaker *say, void *context) {
    size_t unverified = 0, wrong_before = 0, single = 0, crowded = 0;
    bool has_single_runs = false;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct tt_change_side *sides = comparison->rows.items[i].sides;
        const struct tt_benchmark *old = sides[0].benchmark, *new = sides[1].benchmark;
        unverified += new &&new->is_unverified;
        crowded += comparison->rows.items[i].depends_on_others;
        has_single_runs |= old && new && old->runs.count == 1 && new->runs.count == 1;
        wrong_before += old && new && old->has_failed;
        single += old && new &&isnan(comparison->rows.items[i].low) &&
                  (sides[0].trials == 1 || sides[1].trials == 1);
    }
    say_machines(comparison, say, context);
    say_without_trials(comparison->sides, say, context);
    say_count(crowded,
              "cannot be judged, since other processes took more from one side; run both on a quiet CPU", say,
              context);
    say_count(unverified, "may have passed on another's answer; see TimeTraceBench_onClear()", say, context);
    say_count(wrong_before, "failed before, so the time there is no measure", say, context);
    say_count(single,
              "had one trial on a side, which cannot show a change; run more, or give folders of runs", say,
              context);
    if (comparison->sides[0].machines.count)
        say_count(comparison->counts[TT_CHANGE_REMOVED], "ran before and not after", say, context);
    if (has_single_runs)
        say(context, "one run a side cannot show how runs differ by chance; to allow for that, give two "
                     "folders of runs");
}

static void warn(void *unused, const char *sentence) {
    (void)unused;
    tt_warn("warning: %s", sentence);
}

void tt_comparison_warn(const struct tt_comparison *comparison) {
    tt_comparison_caveats(comparison, warn, NULL);
}
