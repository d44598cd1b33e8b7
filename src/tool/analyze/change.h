/* Whether one row's times changed between two sets of runs, beyond noise. */
#ifndef TT_ANALYZE_CHANGE_H
#define TT_ANALYZE_CHANGE_H

#include "analyze/summary.h"

enum tt_side { TT_BEFORE, TT_AFTER };

/* In the order that rows are listed. */
enum tt_verdict { TT_SLOWER, TT_FASTER, TT_ADDED, TT_REMOVED, TT_UNJUDGED, TT_SAME };

/* A percentile gets a verdict only if each side has this many times beyond it. */
enum { TT_CHANGE_ENOUGH_BEYOND = 5 };

/* What each run gives of a row. */
enum tt_figure {
    TT_FIGURE_MEDIAN,
    TT_FIGURE_P99,
    TT_FIGURE_TAIL,
    TT_FIGURE_TAIL_LOW,
    TT_FIGURE_TAIL_HIGH,
    TT_FIGURES
};

struct tt_diff_side {
    uint64_t count;                    /* in all its runs; if 0, the rest is unset */
    tt_time figures[TT_FIGURES];       /* each the median over the runs */
    TT_ARRAY(double) runs[TT_FIGURES]; /* of each run that has the row */
    double slices[TT_SUMMARY_SLICES];  /* of the last of those runs */
    size_t slice_count;
    tt_time grain, tail_grain;
};

/* The change and the ends of its interval are in percent. They are NaN for a row that is added or removed,
 * and infinite from a time of 0. The ends are NaN when there are too few times. */
struct tt_change {
    enum tt_verdict verdict;
    double percent, low, high;
};

/* Both reorder or overwrite the figures of the runs. `by_runs` is false if each side is one run. */
struct tt_change tt_change_of_median(struct tt_diff_side sides[2], bool by_runs, double confidence);
struct tt_change tt_change_of_tail(struct tt_diff_side sides[2], bool by_runs, double confidence,
                                   double percentile);

double tt_change_percent(const struct tt_diff_side sides[2], enum tt_figure figure);

/* How many times a side needs for a verdict on this percentile. */
uint64_t tt_change_times_needed(double percentile);

const char *tt_verdict_text(enum tt_verdict verdict);

#endif
