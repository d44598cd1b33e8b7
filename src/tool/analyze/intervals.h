/* The rows of a summary for spans and requests. Each counts as unfinished from its begin until its end comes,
 * so it does not matter how it was cut, or whether it ends late. */
#ifndef TT_ANALYZE_INTERVALS_H
#define TT_ANALYZE_INTERVALS_H

#include "analyze/rows.h"

struct tt_intervals {
    struct tt_rows *rows;
    struct tt_names *names;
    struct tt_summary *summary; /* counts the ends that have no name */
};

/* Takes any event that was not kept, with its name. Returns 0 or -ENOMEM. */
int tt_intervals_add(const struct tt_intervals *intervals, const struct tt_event *event, uint32_t name);

/* For a span that has finished, and was not kept. Returns 0 or -ENOMEM. */
static inline int tt_intervals_finish_span(struct tt_gathered_row *row, const struct tt_span *span,
                                           tt_time duration) {
    tt_time time = tt_time_subtract(duration, span->overhead);
    row->unfinished--;
    row->self += (double)time - span->inner_time;
    row->repeated += span->repeated_time;
    return tt_samples_add(&row->time, time);
}

#endif
