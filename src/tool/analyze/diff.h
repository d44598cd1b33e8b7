/* What changed between two sets of runs. */
#ifndef TT_ANALYZE_DIFF_H
#define TT_ANALYZE_DIFF_H

#include "analyze/summary.h"

enum tt_side { TT_BEFORE, TT_AFTER };

/* In the order that rows are listed. */
enum tt_verdict { TT_SLOWER, TT_FASTER, TT_ADDED, TT_REMOVED, TT_UNJUDGED, TT_SAME };

struct tt_diff_side {
    uint64_t count;      /* in all its runs; if 0, the rest is unset */
    tt_time median, p99; /* each the median over the runs */

    TT_ARRAY(double) medians; /* of each run that has the row */
    TT_ARRAY(double) p99s;
    double slices[TT_SUMMARY_SLICES]; /* of the last of those runs */
    size_t slice_count;
    tt_time grain;
};

struct tt_diff_row {
    enum tt_row_kind kind;
    const char *name; /* unescaped */
    struct tt_diff_side sides[2];
    enum tt_verdict verdict;
    /* The change in the median and the ends of its interval, in percent. They are NaN for a row that is added
     * or removed, and infinite from a median of 0. The ends are NaN when there are too few times. */
    double change, low, high;
    double p99_change;
};

/* A zeroed one is empty. Set the options, add each run, then finish. */
struct tt_diff {
    struct tt_grouping grouping;

    TT_ARRAY(struct tt_diff_row) rows; /* by verdict, and then largest change first */
    size_t runs[2];
    size_t compared; /* rows on both sides */
    struct tt_intern keys;
};

/* Reads to the end; the trace may then be closed. Returns 0 or -errno. */
int tt_diff_add_run(struct tt_diff *diff, enum tt_side side, struct tt_cursor *cursor);
void tt_diff_finish(struct tt_diff *diff);
void tt_diff_free(struct tt_diff *diff);

const char *tt_verdict_text(enum tt_verdict verdict);

#endif
