/* What changed between the benchmarks of two sides, either of which may be empty. */
#ifndef TT_BENCHMARKS_COMPARISON_H
#define TT_BENCHMARKS_COMPARISON_H

#include "benchmarks/results.h"

/* In the order that rows are listed. */
enum tt_change {
    TT_CHANGE_WRONG,
    TT_CHANGE_SLOWER,
    TT_CHANGE_FASTER,
    TT_CHANGE_ADDED,
    TT_CHANGE_REMOVED,
    TT_CHANGE_UNCLEAR,
    TT_CHANGE_SAME,
    TT_CHANGES
};

/* Times are in ns, and NaN on a side that lacks the benchmark. */
struct tt_change_side {
    const struct tt_benchmark *benchmark; /* or NULL */
    size_t trials;
    double mean, median, p99, wall_median;
};

struct tt_change_row {
    const char *name;
    struct tt_change_side sides[2];
    enum tt_change verdict;
    double change, low, high; /* of the mean, in percent; NaN where there is none */
    bool depends_on_others;   /* on whether the time that other processes took is counted */
};

/* Load both sides into a zeroed one, and then compare. */
struct tt_comparison {
    struct tt_results sides[2];
    TT_ARRAY(struct tt_change_row) rows; /* in the order of the files */
    size_t counts[TT_CHANGES];
};

/* Returns 0 or -ENOMEM. */
int tt_comparison_make(struct tt_comparison *comparison);
void tt_comparison_free(struct tt_comparison *comparison);

const char *tt_change_text(enum tt_change verdict, bool is_for_people);

/* "+5.2%", or "-" for NaN. Returns `text`. */
enum { TT_CHANGE_TEXT_SIZE = 48 };
const char *tt_change_percent_text(char text[TT_CHANGE_TEXT_SIZE], double percent);

/* Writes each caveat below on stderr. */
void tt_comparison_warn(const struct tt_comparison *comparison);

/* Calls `say` with a sentence for each reason to doubt the comparison, such as two machines that differ. */
void tt_comparison_caveats(const struct tt_comparison *comparison,
                           void (*say)(void *context, const char *sentence), void *context);

#endif
