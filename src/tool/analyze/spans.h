/* One thread's open spans, and what each adds to its row of a summary when it ends. */
#ifndef TT_ANALYZE_SPANS_H
#define TT_ANALYZE_SPANS_H

#include "analyze/rows.h"

struct tt_open_span {
    const struct tt_site *site;
    uint32_t name;
    uint32_t counted; /* the counters that ran in each of its steps */
    bool is_kept;     /* it began in an interval kept for being slow, so it does not count */
    tt_time overhead; /* the recorder's own time so far, that of its open child apart */
    double child_total;
};

/* A zeroed one has none. Calls return 0 or -ENOMEM. */
struct tt_spans {
    TT_ARRAY(struct tt_open_span) open;
    TT_ARRAY(uint64_t) counts; /* for each open span, a sum for each counter */
};

/* Charges a step's overhead and counts to the innermost span. */
void tt_spans_add_step(struct tt_spans *spans, const struct tt_rows *rows, const struct tt_event *event);

int tt_spans_begin(struct tt_spans *spans, struct tt_rows *rows, const struct tt_event *event, uint32_t name);

/* Not for an orphan. */
int tt_spans_end(struct tt_spans *spans, struct tt_rows *rows, const struct tt_event *event);

/* Counts all but the outer `depth` spans as unfinished. */
int tt_spans_abandon(struct tt_spans *spans, struct tt_rows *rows, size_t depth);

void tt_spans_free(struct tt_spans *spans);

#endif
