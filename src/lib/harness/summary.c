#include "harness/summary.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "stats/stats.h"

#define CONFIDENCE 0.99
/* Where code and data happen to lie moves a time by about this much, however many trials there are. */
#define LEAST_DIFFERENCE 0.01
#define SAME_WITHIN 0.05
#define PRECISION 0.005
#define MOST_SPREAD 0.05
#define MOST_DRIFT 0.10
/* A time under this share of what was taken off it, or under a fraction of any CPU's cycle, is only noise. */
#define LEAST_SHARE_OF_OVERHEAD 0.25
#define LEAST_NS 0.01

static double distance(double a, double b) {
    return a > b ? a - b : b - a;
}

static double at_least(double value, double least) {
    return value > least ? value : least;
}

/* The median and its interval. Too few values to bound it by their order fall back on Student's t. */
static struct tt_bench_estimate estimate(double *values, size_t count) {
    double median = tt_stats_median_of_doubles(values, count), squares = 0;
    size_t low, high;
    if (tt_stats_median_interval(count, CONFIDENCE, &low, &high))
        return (struct tt_bench_estimate){median, values[low], values[high]};
    if (count < 2)
        return (struct tt_bench_estimate){median, NAN, NAN};
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - median) * (values[i] - median);
    double degrees = (double)count - 1;
    double reach = tt_stats_student_t(degrees, CONFIDENCE) * tt_stats_sqrt(squares / degrees / (double)count);
    return (struct tt_bench_estimate){median, at_least(median - reach, 0), median + reach};
}

static void summarize_times(struct tt_bench_case *item, double *scratch) {
    const struct tt_bench_trial *trials = item->trials.items;
    struct tt_bench_summary *summary = &item->summary;
    size_t count = item->trials.count, half = count / 2;
    for (size_t i = 0; i < count; i++)
        scratch[i] = trials[i].overhead_ns;
    double overhead = tt_stats_median_of_doubles(scratch, count);

    for (size_t i = 0; i < count; i++)
        scratch[i] = trials[i].time_ns;
    double drift = half < 3 ? 0
                            : distance(tt_stats_median_of_doubles(scratch, half),
                                       tt_stats_median_of_doubles(scratch + half, count - half));
    summary->time_ns = estimate(scratch, count);
    double median = summary->time_ns.median;
    summary->too_short = median < at_least(overhead * LEAST_SHARE_OF_OVERHEAD, LEAST_NS);

    for (size_t i = 0; i < count; i++)
        scratch[i] = distance(scratch[i], median);
    summary->spread =
        summary->too_short || count < 2 ? NAN : tt_stats_median_of_doubles(scratch, count) / median;
    summary->unstable = !summary->too_short && (summary->spread > MOST_SPREAD || drift > MOST_DRIFT * median);
}

static enum tt_bench_verdict verdict_on(struct tt_bench_estimate ratio) {
    if (ratio.low > 1 + LEAST_DIFFERENCE)
        return TT_BENCH_SLOWER;
    if (ratio.high < 1 - LEAST_DIFFERENCE)
        return TT_BENCH_FASTER;
    return ratio.low >= 1 - SAME_WITHIN && ratio.high <= 1 + SAME_WITHIN ? TT_BENCH_SAME : TT_BENCH_UNCLEAR;
}

/* Trials of one round saw the machine in the same state, so their ratio is steadier than either time. */
static void compare(struct tt_bench_case *item, const struct tt_bench_case *first, double *scratch) {
    struct tt_bench_summary *summary = &item->summary;
    summary->ratio = (struct tt_bench_estimate){NAN, NAN, NAN};
    summary->verdict = TT_BENCH_UNCOMPARED;
    if (item == first || summary->too_short || first->summary.too_short)
        return;
    for (size_t i = 0; i < item->trials.count; i++)
        scratch[i] = at_least(item->trials.items[i].time_ns, LEAST_NS) /
                     at_least(first->trials.items[i].time_ns, LEAST_NS);
    summary->ratio = estimate(scratch, item->trials.count);
    summary->verdict = verdict_on(summary->ratio);
}

static void summarize_errors(struct tt_bench_case *item) {
    double worst = item->trials.items[0].error;
    for (size_t i = 1; i < item->trials.count; i++)
        worst = tt_bench_worse_error(worst, item->trials.items[i].error);
    item->summary.error = worst;
    item->summary.wrong = item->description.verify && !tt_bench_case_accepts(item, worst);
}

int tt_bench_summarize(struct tt_bench_case *cases, size_t count) {
    double *scratch = calloc(cases->trials.count, sizeof *scratch);
    if (!scratch)
        return tt_error_no_memory();
    for (struct tt_bench_case *item = cases; item < cases + count; item++) {
        summarize_times(item, scratch);
        compare(item, cases, scratch);
        summarize_errors(item);
    }
    free(scratch);
    return 0;
}

bool tt_bench_is_precise(const struct tt_bench_case *cases, size_t count) {
    for (const struct tt_bench_case *item = cases; item < cases + count; item++) {
        const struct tt_bench_summary *summary = &item->summary;
        struct tt_bench_estimate figure = summary->verdict ? summary->ratio : summary->time_ns;
        if (!summary->too_short && !(figure.high - figure.low <= 2 * PRECISION * figure.median))
            return false;
    }
    return true;
}

const char *tt_bench_verdict_name(enum tt_bench_verdict verdict) {
    static const char *const names[] = {[TT_BENCH_UNCOMPARED] = "",
                                        [TT_BENCH_UNCLEAR] = "unclear",
                                        [TT_BENCH_SAME] = "same",
                                        [TT_BENCH_FASTER] = "faster",
                                        [TT_BENCH_SLOWER] = "slower"};
    return names[verdict];
}
