/* A time is a mean, since a median drops work that comes in bursts. Its interval comes from the sums of a few
 * stretches of consecutive rounds, which are near enough normal and independent where single trials are
 * neither. One long trial widens the interval as far as it moves the mean, so it cannot make a difference by
 * itself. */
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
#define MOST_SKEW 0.10
#define MOST_UNFAIRNESS 1.10
/* A CPU overlaps some of the timing's work with the body's, so what is taken off is only about right. */
#define BLUR_OF_OVERHEAD 0.10
enum { MOST_STRETCHES = 20, ENOUGH_TRIALS = 7 };

static double distance(double a, double b) {
    return a > b ? a - b : b - a;
}

static double at_least(double value, double least) {
    return value > least ? value : least;
}

static double own_sum(const struct tt_bench_case *item, size_t from, size_t to) {
    double sum = 0;
    for (size_t i = from; i < to; i++)
        sum += item->trials.items[i].own_ns;
    return sum;
}

static struct tt_two_means means_of(const struct tt_bench_case *item, const struct tt_bench_case *other) {
    size_t count = item->trials.count, stretches = count < MOST_STRETCHES ? count : MOST_STRETCHES;
    struct tt_two_means means = {.above = own_sum(item, 0, count) / (double)count,
                                 .below = own_sum(other, 0, count) / (double)count};
    double degrees = (double)stretches - 1, t = tt_stats_student_t(degrees, CONFIDENCE);
    for (size_t i = 0; i < stretches; i++) {
        size_t from = count * i / stretches, to = count * (i + 1) / stretches;
        double length = (double)(to - from),
               weight = count < 2 ? NAN : t * t * length / degrees / (double)count;
        double above = own_sum(item, from, to) / length - means.above,
               below = own_sum(other, from, to) / length - means.below;
        means.above_squared += weight * above * above;
        means.product += weight * above * below;
        means.below_squared += weight * below * below;
    }
    return means;
}

struct tt_bench_estimate tt_bench_ratio_of(const struct tt_two_means *means, double blur) {
    struct tt_bench_estimate ratio = {means->above / means->below, NAN, NAN};
    if (isnan(means->above_squared + means->below_squared))
        return ratio;
    tt_stats_ratio_interval(means, &ratio.low, &ratio.high);
    ratio.low = at_least(ratio.low - blur, 0);
    ratio.high += blur;
    return ratio;
}

bool tt_bench_allow_for_wall(struct tt_bench_estimate *ratio, double wall_ratio, double own_ratio) {
    bool differs = wall_ratio > own_ratio * MOST_UNFAIRNESS || own_ratio > wall_ratio * MOST_UNFAIRNESS;
    if (!differs || !(own_ratio > 0) || !isfinite(wall_ratio))
        return false;
    ratio->low = wall_ratio < ratio->low ? wall_ratio : ratio->low;
    ratio->high = wall_ratio > ratio->high ? wall_ratio : ratio->high;
    return true;
}

/* The clock may round every trial the same way. A body that times itself is rounded at each call, and those
 * errors partly cancel. */
static double blur_of(const struct tt_bench_case *item, double overhead) {
    double batch = (double)item->batch;
    return item->clock_step_ns / (item->body.self_timed ? tt_stats_sqrt(batch) : batch) +
           BLUR_OF_OVERHEAD * overhead;
}

static void summarize_times(struct tt_bench_case *item, double *scratch) {
    const struct tt_bench_trial *trials = item->trials.items;
    struct tt_bench_summary *summary = &item->summary;
    size_t count = item->trials.count, half = count / 2;
    for (size_t i = 0; i < count; i++)
        scratch[i] = trials[i].overhead_ns;
    double overhead = tt_stats_median_of_doubles(scratch, count);

    for (size_t i = 0; i < count; i++)
        scratch[i] = trials[i].own_ns;
    summary->own_median_ns = tt_stats_median_of_doubles(scratch, count);

    for (size_t i = 0; i < count; i++)
        scratch[i] = trials[i].time_ns;
    double drift = half < 3 ? 0
                            : distance(tt_stats_median_of_doubles(scratch, half),
                                       tt_stats_median_of_doubles(scratch + half, count - half));
    double median = summary->median_ns = tt_stats_median_of_doubles(scratch, count);
    struct tt_two_means means = means_of(item, item);
    double mean = at_least(means.above, 0), reach = count < 2 ? NAN : tt_stats_sqrt(means.above_squared);
    summary->time_ns = (struct tt_bench_estimate){mean, mean - reach, mean + reach};
    summary->blur_ns = blur_of(item, overhead);
    summary->too_short = mean < at_least(overhead * LEAST_SHARE_OF_OVERHEAD, LEAST_NS);
    summary->skewed = !summary->too_short && mean > median * (1 + MOST_SKEW) + summary->blur_ns;

    for (size_t i = 0; i < count; i++)
        scratch[i] = distance(scratch[i], median);
    summary->spread = summary->too_short || count < 2 || !(median > 0)
                          ? NAN
                          : tt_stats_median_of_doubles(scratch, count) / median;
    summary->unstable = !summary->too_short && (summary->spread > MOST_SPREAD || drift > MOST_DRIFT * median);
}

enum tt_bench_verdict tt_bench_verdict_on(struct tt_bench_estimate ratio) {
    if (ratio.low > 1 + LEAST_DIFFERENCE)
        return TT_BENCH_SLOWER;
    if (ratio.high < 1 - LEAST_DIFFERENCE)
        return TT_BENCH_FASTER;
    return ratio.low >= 1 - SAME_WITHIN && ratio.high <= 1 + SAME_WITHIN ? TT_BENCH_SAME : TT_BENCH_UNCLEAR;
}

static enum tt_bench_doubt doubt_on(const struct tt_bench_case *item, const struct tt_bench_case *first,
                                    double blur) {
    /* The blur is at both ends of the interval. */
    if (2 * blur > (item->summary.ratio.high - item->summary.ratio.low) / 2)
        return TT_BENCH_COARSE;
    if (item->trials.count < ENOUGH_TRIALS)
        return TT_BENCH_FEW_TRIALS;
    return item->summary.skewed || first->summary.skewed ? TT_BENCH_BURSTS : TT_BENCH_NOISE;
}

/* Trials of one round saw the machine in the same state, so their ratio is steadier than either time. */
static void compare(struct tt_bench_case *item, const struct tt_bench_case *first) {
    struct tt_bench_summary *summary = &item->summary;
    summary->ratio = (struct tt_bench_estimate){NAN, NAN, NAN};
    summary->verdict = TT_BENCH_UNCOMPARED;
    summary->doubt = TT_BENCH_NO_DOUBT;
    if (item == first || summary->too_short || first->summary.too_short)
        return;
    struct tt_two_means means = means_of(item, first);
    double blur = (summary->blur_ns + means.above / means.below * first->summary.blur_ns) / 2 / means.below;
    summary->ratio = tt_bench_ratio_of(&means, blur);
    bool is_unfair = tt_bench_allow_for_wall(&summary->ratio, summary->median_ns / first->summary.median_ns,
                                             summary->own_median_ns / first->summary.own_median_ns);
    summary->verdict = tt_bench_verdict_on(summary->ratio);
    if (summary->verdict == TT_BENCH_UNCLEAR)
        summary->doubt = is_unfair ? TT_BENCH_OTHER_PROCESSES : doubt_on(item, first, blur);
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
        compare(item, cases);
        summarize_errors(item);
    }
    free(scratch);
    return 0;
}

bool tt_bench_is_precise(const struct tt_bench_case *cases, size_t count) {
    for (const struct tt_bench_case *item = cases; item < cases + count; item++) {
        const struct tt_bench_summary *summary = &item->summary;
        struct tt_bench_estimate figure = summary->verdict ? summary->ratio : summary->time_ns;
        if (!summary->too_short && !(figure.high - figure.low <= 2 * PRECISION * figure.value))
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

const char *tt_bench_doubt_name(enum tt_bench_doubt doubt) {
    static const char *const names[] = {
        [TT_BENCH_NO_DOUBT] = "",           [TT_BENCH_FEW_TRIALS] = "few trials",
        [TT_BENCH_COARSE] = "coarse clock", [TT_BENCH_BURSTS] = "bursts",
        [TT_BENCH_NOISE] = "noise",         [TT_BENCH_OTHER_PROCESSES] = "other processes"};
    return names[doubt];
}
