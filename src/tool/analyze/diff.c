#include "analyze/diff.h"

#include <math.h>
#include <stdlib.h>

#include "analyze/rows.h"
#include "base/error.h"
#include "read/source.h"
#include "stats/stats.h"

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
    if (!row)
        return tt_error_no_memory();
    struct tt_diff_side *side = &row->sides[which];
    const struct tt_percentile *tail = &summary_row->tail;
    const tt_time figures[] = {[TT_FIGURE_MEDIAN] = summary_row->time.median,
                               [TT_FIGURE_P99] = summary_row->time.p99,
                               [TT_FIGURE_TAIL] = tail->time,
                               [TT_FIGURE_TAIL_LOW] = tail->low,
                               [TT_FIGURE_TAIL_HIGH] = tail->high};
    for (int figure = 0; figure < TT_FIGURES; figure++) {
        double *added = tt_array_push(&side->runs[figure]);
        if (!added)
            return -ENOMEM;
        *added = (double)figures[figure];
    }
    side->tail_grain = tail->grain > side->tail_grain ? tail->grain : side->tail_grain;
    side->count += summary_row->time.count;
    side->grain = summary_row->grain > side->grain ? summary_row->grain : side->grain;
    side->slice_count = summary_row->slice_count;
    for (size_t i = 0; i < side->slice_count; i++)
        side->slices[i] = (double)summary_row->slices[i];
    return 0;
}

/* The median over n runs of a percentile varies about 1.25 / √n times as much as that of one run. So the
 * bounds of a side lie about two of its own standard errors away. */
static struct tt_summary_options options_for(const struct tt_diff *diff, enum tt_side side) {
    return (struct tt_summary_options){.grouping = diff->grouping,
                                       .slices = true,
                                       .percentile = tt_diff_tail_percentile(diff),
                                       .errors = 2.5 / sqrt(fmax((double)diff->planned_runs[side], 1))};
}

int tt_diff_note_left_out(struct tt_trace *trace, size_t requests) {
    if (!requests)
        return 0;
    return tt_trace_note(trace, TT_NOTE_INFO,
                         "left out: %zu request%s with no end in the trace, or with missing history",
                         requests, requests == 1 ? "" : "s");
}

int tt_diff_add_run(struct tt_diff *diff, enum tt_side side, struct tt_cursor *cursor) {
    struct tt_summary summary;
    const struct tt_summary_options options = options_for(diff, side);
    int status = tt_summary_make(&summary, cursor, &options);
    uint64_t unfinished = 0;
    for (size_t i = 0; !status && i < summary.rows.count; i++) {
        const struct tt_summary_row *row = &summary.rows.items[i];
        unfinished += row->kind == TT_ROW_REQUEST ? row->unfinished : 0;
        if (row->time.count)
            status = add_row(diff, side, row);
    }
    status = status ? status : tt_diff_note_left_out(cursor->trace, unfinished);
    tt_summary_free(&summary);
    diff->runs[side]++;
    return status;
}

int tt_diff_add_times(struct tt_diff *diff, enum tt_side side, const char *name, struct tt_samples *times) {
    const struct tt_summary_options options = options_for(diff, side);
    struct tt_summary_row row = {.kind = TT_ROW_REQUEST, .name = (char *)name};
    int status = tt_row_describe(&row, times, &options) ? 0 : tt_error_no_memory();
    if (!status && row.time.count)
        status = add_row(diff, side, &row);
    free(row.slices);
    return status;
}

static double size_of(const struct tt_diff_row *row) {
    const struct tt_diff_side *only = &row->sides[row->judged.verdict == TT_ADDED];
    return isnan(row->judged.percent) ? (double)only->figures[TT_FIGURE_MEDIAN] : fabs(row->judged.percent);
}

static int compare_rows(const void *left, const void *right) {
    const struct tt_diff_row *a = left, *b = right;
    if (a->judged.verdict != b->judged.verdict)
        return a->judged.verdict < b->judged.verdict ? -1 : 1;
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static tt_time median_of(double *times, size_t count) {
    return (tt_time)fmin(tt_stats_median_of_doubles(times, count), 0x1p63 - 1024);
}

static void judge(const struct tt_diff *diff, struct tt_diff_row *row, double confidence) {
    bool by_runs = diff->runs[TT_BEFORE] > 1 || diff->runs[TT_AFTER] > 1;
    for (struct tt_diff_side *side = row->sides; side < row->sides + 2; side++)
        for (int figure = 0; figure < TT_FIGURES; figure++)
            side->figures[figure] = median_of(side->runs[figure].items, side->runs[figure].count);
    if (row->sides[TT_BEFORE].count && row->sides[TT_AFTER].count) {
        row->median = tt_change_of_median(row->sides, by_runs, confidence);
        row->tail = tt_change_of_tail(row->sides, by_runs, confidence, tt_diff_tail_percentile(diff));
        row->p99_change = tt_change_percent(row->sides, TT_FIGURE_P99);
    } else {
        row->median = row->tail =
            (struct tt_change){row->sides[TT_AFTER].count ? TT_ADDED : TT_REMOVED, NAN, NAN, NAN};
        row->p99_change = NAN;
    }
    row->judged = diff->percentile ? row->tail : row->median;
}

void tt_diff_finish(struct tt_diff *diff) {
    struct tt_diff_row *rows = diff->rows.items;
    for (size_t i = 0; i < diff->rows.count; i++)
        diff->compared += rows[i].sides[TT_BEFORE].count && rows[i].sides[TT_AFTER].count;
    /* Each row is another chance for noise to look like a change, so the rows share a 5% risk. */
    double confidence = 1 - 0.05 / fmax((double)diff->compared, 5);
    for (size_t i = 0; i < diff->rows.count; i++) {
        judge(diff, &rows[i], confidence);
        diff->unjudged += rows[i].judged.verdict == TT_UNJUDGED;
    }
    if (diff->rows.count)
        qsort(rows, diff->rows.count, sizeof *rows, compare_rows);
}

void tt_diff_free(struct tt_diff *diff) {
    for (size_t i = 0; i < diff->rows.count; i++)
        for (int side = 0; side < 2; side++)
            for (int figure = 0; figure < TT_FIGURES; figure++)
                free(diff->rows.items[i].sides[side].runs[figure].items);
    free(diff->rows.items);
    tt_intern_free(&diff->keys);
}
