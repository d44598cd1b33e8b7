/* What changed between two sets of runs. */
#ifndef TT_ANALYZE_DIFF_H
#define TT_ANALYZE_DIFF_H

#include "analyze/change.h"
#include "analyze/samples.h"

struct tt_diff_row {
    enum tt_row_kind kind;
    const char *name; /* unescaped */
    struct tt_diff_side sides[2];
    struct tt_change median, tail;
    struct tt_change judged; /* one of those: the tail if a percentile was asked for */
    double p99_change;       /* in percent; NaN for a row that is added or removed */
};

/* A zeroed one is empty. Set the options, add each run, then finish. */
struct tt_diff {
    struct tt_grouping grouping;
    double percentile;      /* to judge rows by; or 0 for the median, with p99 as the tail */
    size_t planned_runs[2]; /* before a side's first run is added; 0 counts as 1 */

    TT_ARRAY(struct tt_diff_row) rows; /* by verdict, and then largest change first */
    size_t runs[2];
    size_t compared; /* rows on both sides */
    size_t unjudged; /* of those, with too few times for a verdict */
    struct tt_intern keys;
};

/* Reads to the end; the trace may then be closed. Returns 0 or -errno. */
int tt_diff_add_run(struct tt_diff *diff, enum tt_side side, struct tt_cursor *cursor);

/* Says so, if there are any: a request that hangs makes no row slower. Returns 0 or -ENOMEM. */
int tt_diff_note_left_out(struct tt_trace *trace, size_t requests);

/* Adds a row of requests to the side's latest run. The times must keep their order, and lose it. */
int tt_diff_add_times(struct tt_diff *diff, enum tt_side side, const char *name, struct tt_samples *times);

void tt_diff_finish(struct tt_diff *diff);
void tt_diff_free(struct tt_diff *diff);

static inline double tt_diff_tail_percentile(const struct tt_diff *diff) {
    return diff->percentile ? diff->percentile : 99;
}

#endif
