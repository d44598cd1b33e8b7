/* The HTML report: one page that needs nothing else, and whose size does not depend on the trace's. */
#ifndef TT_REPORT_REPORT_H
#define TT_REPORT_REPORT_H

#include "analyze/slow.h"
#include "analyze/summary.h"
#include "report/episode.h"

/* What a page shows at most. It says how many more there are. */
enum {
    TT_REPORT_MAX_ROWS = 300,
    TT_REPORT_MAX_SLOW_STEPS = 30,
    TT_REPORT_MAX_WORST = 50,
    TT_REPORT_MAX_REQUEST_EVENTS = 50,
    TT_REPORT_MAX_FLAME_BOXES = 800,
    TT_REPORT_MAX_FLAME_ROWS = 64,
    TT_REPORT_MAX_LISTED = 40, /* processes, and notes of each kind */
};

struct tt_report {
    const struct tt_trace *trace;
    const struct tt_summary *summary;
    const struct tt_slow *slow;       /* or NULL */
    const struct tt_episode *episode; /* with `slow` */
    const char *arguments;            /* of the command: they tell the files and the filters */
};

/* Returns 0 or -ENOMEM. A failure to write is left in html->status. */
int tt_report_write(const struct tt_report *report, struct tt_output *html);

/* Its sections. */
void tt_report_finding(const struct tt_slow *slow, struct tt_output *html);
int tt_report_latency(const struct tt_slow *slow, struct tt_output *html);
void tt_report_comparison(const struct tt_slow *slow, struct tt_output *html);
void tt_report_flames(const struct tt_slow *slow, struct tt_output *html);
void tt_report_episode(const struct tt_episode *episode, struct tt_output *html);
void tt_report_worst(const struct tt_slow *slow, struct tt_output *html);
int tt_report_summary(const struct tt_report *report, struct tt_output *html);

#endif
