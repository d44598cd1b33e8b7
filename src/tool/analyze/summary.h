/* Where the time goes: figures for each kind of request, each span and each step. */
#ifndef TT_ANALYZE_SUMMARY_H
#define TT_ANALYZE_SUMMARY_H

#include "analyze/distribution.h"
#include "analyze/names.h"
#include "read/cursor.h"

/* On a timeline, later repeats of a step share the row of this one. */
enum { TT_SUMMARY_MAX_REPEATS = 10000 };

enum tt_row_kind { TT_ROW_REQUEST, TT_ROW_SPAN, TT_ROW_STEP, TT_ROW_KINDS };

/* Zeroed, it gives each thread's steps, spans and requests. */
struct tt_summary_options {
    const char *from; /* or NULL: give the timeline that follows each event with this text, and no spans */
    struct tt_grouping grouping;
    bool merged; /* a step is the time since the line above, on whatever thread */
    bool slices; /* fill in each row's `slices` and `grain` */
    /* With `slices`: fill in each row's `tail` for this percentile, with bounds of so many standard errors.
     */
    double percentile, errors;
};

enum { TT_SUMMARY_SLICES = 10 };

struct tt_summary_row {
    enum tt_row_kind kind;
    char *name;                    /* unescaped */
    const struct tt_site *site;    /* the first one seen; it lasts as long as the trace */
    struct tt_distribution time;   /* its total counts each moment of a recursion once */
    struct tt_distribution *since; /* on a timeline, the time since its start; else NULL */
    double self;                   /* of a span: its total less that of the spans inside it */
    uint64_t unfinished;           /* of a span or a request: how often its begin or its end is missing */
    bool has_several_lines;        /* of a span or a request: it begins at more than one line of code */
    double *counter_means;         /* by the trace's counters, NaN where none was counted; or NULL */
    double ipc;                    /* or NaN */
    /* The medians of consecutive, equal parts of its times. They show how it drifted during the run. */
    tt_time *slices;
    size_t slice_count;
    tt_time grain; /* the tick of the clock, as far as the times around the median show it; or 0 */
    struct tt_percentile tail;
};

struct tt_summary {
    /* Requests, spans and then steps, largest total first; a timeline goes by the median of `since`. */
    TT_ARRAY(struct tt_summary_row) rows;
    uint64_t events;            /* read, the kept ones included */
    uint64_t kept;              /* events left out because they are there only for being slow */
    uint64_t starts;            /* of timelines */
    uint64_t nameless_ends;     /* of spans whose name was lost with their begin */
    uint64_t nameless_requests; /* likewise */
    double overhead;            /* the recorder's own time, which is in no row */
    bool has_ipc;
};

/* Starts the cursor and reads to the end. Returns 0, or -errno with the message set. Free it either way. */
int tt_summary_make(struct tt_summary *summary, struct tt_cursor *cursor,
                    const struct tt_summary_options *options);
void tt_summary_free(struct tt_summary *summary);

/* "request", "span" or "step". */
const char *tt_row_kind_text(enum tt_row_kind kind);

#endif
