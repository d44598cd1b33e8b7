/* Times in one run are not independent: caches warm up and clocks drift. So the noise is judged from the
 * spread of several medians: those of the runs, or failing that, of consecutive slices of the one run. */
#include "analyze/diff.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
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

static struct tt_diff_row *row_for(struct tt_diff *diff, const struct tt_summary_row *summary_row) {
    char *key;
    int length = asprintf(&key, "%d%s", summary_row->kind, summary_row->name);
    if (length < 0)
        return NULL;
    int index = tt_intern_add(&diff->keys, key, length);
    free(key);
    struct tt_diff_row *row = index < 0 ? NULL : tt_array_at(&diff->rows, index);
    if (row) {
        row->kind = summary_row->kind;
        row->name = diff->keys.keys.items[index].bytes + 1;
    }
    return row;
}

static int add_row(struct tt_diff *diff, enum tt_side which, const struct tt_summary_row *summary_row) {
    struct tt_diff_row *row = row_for(diff, summary_row);
    struct tt_diff_side *side = row ? &row->sides[which] : NULL;
    double *median = side ? tt_array_push(&side->medians) : NULL;
    double *p99 = median ? tt_array_push(&side->p99s) : NULL;
    if (!p99)
        return tt_error_no_memory();
    *median = (double)summary_row->time.median;
    *p99 = (double)summary_row->time.p99;
    side->count += summary_row->time.count;
    side->grain = summary_row->grain > side->grain ? summary_row->grain : side->grain;
    side->slice_count = summary_row->slice_count;
    for (size_t i = 0; i < side->slice_count; i++)
        side->slices[i] = (double)summary_row->slices[i];
    return 0;
}

int tt_diff_add_run(struct tt_diff *diff, enum tt_side side, struct tt_cursor *cursor) {
    struct tt_summary summary;
    int status = tt_summary_make(&summary, cursor,
                                 &(struct tt_summary_options){.grouping = diff->grouping, .slices = true});
    for (size_t i = 0; !status && i < summary.rows.count; i++)
        if (summary.rows.items[i].time.count)
            status = add_row(diff, side, &summary.rows.items[i]);
    tt_summary_free(&summary);
    diff->runs[side]++;
    return status;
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

static void judge(struct tt_diff_row *row, bool by_runs, double confidence) {
    struct tt_diff_side *before = &row->sides[TT_BEFORE], *after = &row->sides[TT_AFTER];
    struct estimate estimates[2];
    size_t counts[2];
    for (int i = 0; i < 2; i++) {
        struct tt_diff_side *side = &row->sides[i];
        counts[i] = by_runs ? side->medians.count : side->slice_count;
        estimates[i] = estimate_of(by_runs ? side->medians.items : side->slices, counts[i]);
    }
    double change = (double)after->median - (double)before->median;
    double shift = estimates[TT_AFTER].centre - estimates[TT_BEFORE].centre;
    row->change = percent_of(change, before->median);
    row->p99_change = percent_of((double)after->p99 - (double)before->p99, before->p99);
    row->verdict = change == 0 ? TT_SAME : TT_UNJUDGED;
    double margin = margin_of(estimates, counts, confidence);
    if (isnan(margin))
        return;

    /* The slightest shift can move a median by a whole tick of the clock. Times are rounded, too. */
    double grain = (double)(before->grain > after->grain ? before->grain : after->grain);
    grain += grain ? 2 : 0;
    double low = fmin(fmin(change, shift) - margin, change - grain);
    double high = fmax(fmax(change, shift) + margin, change + grain);
    row->verdict = low > 0 ? TT_SLOWER : high < 0 ? TT_FASTER : TT_SAME;
    row->low = fmax(percent_of(low, before->median), fmin(row->change, -100));
    row->high = percent_of(high, before->median);
}

static double size_of(const struct tt_diff_row *row) {
    return isnan(row->change) ? (double)row->sides[row->verdict == TT_ADDED].median : fabs(row->change);
}

static int compare_rows(const void *left, const void *right) {
    const struct tt_diff_row *a = left, *b = right;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static tt_time median_of(double *times, size_t count) {
    return (tt_time)fmin(tt_stats_median_of_doubles(times, count), 0x1p63 - 1024);
}

void tt_diff_finish(struct tt_diff *diff) {
    struct tt_diff_row *rows = diff->rows.items;
    for (size_t i = 0; i < diff->rows.count; i++)
        diff->compared += rows[i].sides[TT_BEFORE].count && rows[i].sides[TT_AFTER].count;
    /* Each row is another chance for noise to look like a change, so the rows share a 5% risk. */
    double confidence = 1 - 0.05 / fmax((double)diff->compared, 5);
    bool by_runs = diff->runs[TT_BEFORE] > 1 || diff->runs[TT_AFTER] > 1;
    for (size_t i = 0; i < diff->rows.count; i++) {
        struct tt_diff_row *row = &rows[i];
        for (struct tt_diff_side *side = row->sides; side < row->sides + 2; side++) {
            side->median = median_of(side->medians.items, side->medians.count);
            side->p99 = median_of(side->p99s.items, side->p99s.count);
        }
        row->change = row->low = row->high = row->p99_change = NAN;
        if (row->sides[TT_BEFORE].count && row->sides[TT_AFTER].count)
            judge(row, by_runs, confidence);
        else
            row->verdict = row->sides[TT_AFTER].count ? TT_ADDED : TT_REMOVED;
    }
    if (diff->rows.count)
        qsort(rows, diff->rows.count, sizeof *rows, compare_rows);
}

void tt_diff_free(struct tt_diff *diff) {
    for (size_t i = 0; i < diff->rows.count; i++) {
        for (int side = 0; side < 2; side++) {
            free(diff->rows.items[i].sides[side].medians.items);
            free(diff->rows.items[i].sides[side].p99s.items);
        }
    }
    free(diff->rows.items);
    tt_intern_free(&diff->keys);
}
