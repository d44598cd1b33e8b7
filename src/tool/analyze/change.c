/* Times in one run are not independent: caches warm up and clocks drift. So the noise is judged from the
 * spread of several medians: those of the runs, or failing that, of consecutive slices of the one run. */
#include "analyze/change.h"

#include <math.h>

#include "stats/stats.h"

const char *tt_verdict_text(enum tt_verdict verdict) {
    static const char *const texts[] = {[TT_SLOWER] = "slower",
                                        [TT_FASTER] = "faster",
                                        [TT_ADDED] = "added",
                                        [TT_REMOVED] = "removed",
                                        [TT_UNJUDGED] = "too few to tell",
                                        [TT_SAME] = "same"};
    return texts[verdict];
}

/* A mean without the top and bottom fifth, so that one disturbed run hides nothing (Yuen's method). */
struct estimate {
    double centre;
    double variance; /* of the centre */
    double degrees;  /* 0 if the variance is unknown */
};

static struct estimate estimate_of(double *values, size_t count) {
    tt_stats_sort_doubles(values, count);
    size_t cut = count / 5, left = count - 2 * cut;
    double low = values[cut], high = values[count - 1 - cut], sum = 0, squares = 0;
    for (size_t i = cut; i < count - cut; i++)
        sum += values[i];
    double clamped_mean = (sum + (double)cut * (low + high)) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(fmax(values[i], low), high) - clamped_mean, 2);
    return (struct estimate){.centre = sum / (double)left,
                             .variance = left > 1 ? squares / (double)(left * (left - 1)) : 0,
                             .degrees = (double)left - 1};
}

/* Half the width of the interval around the difference of the centres; NaN if nothing shows the noise. */
static double margin_of(const struct estimate estimates[2], const size_t counts[2], double confidence) {
    const struct estimate *a = &estimates[0], *b = &estimates[1];
    if (!a->degrees && !b->degrees)
        return NAN;
    /* A lone value is taken to vary as each of the other side's does. */
    if (!a->degrees || !b->degrees) {
        int known = b->degrees > 0;
        return tt_stats_student_t(estimates[known].degrees, confidence) *
               sqrt(estimates[known].variance * (double)(counts[known] + 1));
    }
    double variance = a->variance + b->variance;
    if (!variance)
        return 0;
    /* Sides of one size bear unequal spreads well, and Welch's correction would blunt a gate of few runs. */
    double degrees =
        counts[0] == counts[1]
            ? a->degrees + b->degrees
            : 1 / (pow(a->variance / variance, 2) / a->degrees + pow(b->variance / variance, 2) / b->degrees);
    return tt_stats_student_t(degrees, confidence) * sqrt(variance);
}

static double percent_of(double change, tt_time base) {
    return change == 0 ? 0 : base ? 100 * change / fabs((double)base) : change * INFINITY;
}

double tt_change_percent(const struct tt_diff_side sides[2], enum tt_figure figure) {
    tt_time before = sides[TT_BEFORE].figures[figure];
    return percent_of((double)sides[TT_AFTER].figures[figure] - (double)before, before);
}

static struct tt_change unjudged(double percent) {
    return (struct tt_change){percent == 0 ? TT_SAME : TT_UNJUDGED, percent, NAN, NAN};
}

static enum tt_verdict verdict_of(double low, double high) {
    return low > 0 ? TT_SLOWER : high < 0 ? TT_FASTER : TT_SAME;
}

/* The slightest shift can move a figure by a whole tick of the clock. Times are rounded, too. */
static double reach_of_grain(tt_time before, tt_time after) {
    return before || after ? fmax((double)before, (double)after) + 2 : 0;
}

struct tt_change tt_change_of_median(struct tt_diff_side sides[2], bool by_runs, double confidence) {
    struct estimate estimates[2];
    size_t counts[2];
    for (int i = 0; i < 2; i++) {
        struct tt_diff_side *side = &sides[i];
        counts[i] = by_runs ? side->runs[TT_FIGURE_MEDIAN].count : side->slice_count;
        estimates[i] = estimate_of(by_runs ? side->runs[TT_FIGURE_MEDIAN].items : side->slices, counts[i]);
    }
    double percent = tt_change_percent(sides, TT_FIGURE_MEDIAN),
           margin = margin_of(estimates, counts, confidence);
    if (isnan(margin))
        return unjudged(percent);

    tt_time before = sides[TT_BEFORE].figures[TT_FIGURE_MEDIAN];
    double change = (double)sides[TT_AFTER].figures[TT_FIGURE_MEDIAN] - (double)before;
    double shift = estimates[TT_AFTER].centre - estimates[TT_BEFORE].centre;
    double grain = reach_of_grain(sides[TT_BEFORE].grain, sides[TT_AFTER].grain);
    double low = fmin(fmin(change, shift) - margin, change - grain);
    double high = fmax(fmax(change, shift) + margin, change + grain);
    return (struct tt_change){verdict_of(low, high), percent,
                              fmax(percent_of(low, before), fmin(percent, -100)), percent_of(high, before)};
}

uint64_t tt_change_times_needed(double percentile) {
    return (uint64_t)fmin(ceil(TT_CHANGE_ENOUGH_BEYOND * 100 / fmin(percentile, 100 - percentile) - 1e-3),
                          0x1p63);
}

/* A time of 0 or less counts as the shortest that a trace can show. */
static double log_of(double time) {
    return log(fmax(time, 1));
}

static double log_ratio(const struct tt_diff_side sides[2], enum tt_figure after, enum tt_figure before,
                        double added) {
    return log_of((double)sides[TT_AFTER].figures[after] + added) -
           log_of((double)sides[TT_BEFORE].figures[before]);
}

/* Tails differ from run to run by factors rather than by amounts, so they are compared as logarithms. Runs
 * can also agree by luck, as when about 1% of the times are in a slow mode and p99 falls now in it and now
 * below it. So the interval also covers the bounds that the ranks give. */
struct tt_change tt_change_of_tail(struct tt_diff_side sides[2], bool by_runs, double confidence,
                                   double percentile) {
    struct estimate estimates[2];
    size_t counts[2];
    double percent = tt_change_percent(sides, TT_FIGURE_TAIL);
    for (int i = 0; i < 2; i++) {
        if (sides[i].count < tt_change_times_needed(percentile))
            return (struct tt_change){TT_UNJUDGED, percent, NAN, NAN};
        double *tails = sides[i].runs[TT_FIGURE_TAIL].items;
        counts[i] = sides[i].runs[TT_FIGURE_TAIL].count;
        for (size_t run = 0; run < counts[i]; run++)
            tails[run] = log_of(tails[run]);
        estimates[i] = estimate_of(tails, counts[i]);
    }
    double margin = by_runs ? margin_of(estimates, counts, confidence) : 0;
    if (isnan(margin))
        return (struct tt_change){TT_UNJUDGED, percent, NAN, NAN};

    double change = log_ratio(sides, TT_FIGURE_TAIL, TT_FIGURE_TAIL, 0);
    double shift = estimates[TT_AFTER].centre - estimates[TT_BEFORE].centre;
    double grain = reach_of_grain(sides[TT_BEFORE].tail_grain, sides[TT_AFTER].tail_grain);
    double low =
        fmin(fmin(change, shift) - margin, log_ratio(sides, TT_FIGURE_TAIL_LOW, TT_FIGURE_TAIL_HIGH, -grain));
    double high =
        fmax(fmax(change, shift) + margin, log_ratio(sides, TT_FIGURE_TAIL_HIGH, TT_FIGURE_TAIL_LOW, grain));
    return (struct tt_change){verdict_of(low, high), percent, 100 * expm1(low), 100 * expm1(high)};
}
