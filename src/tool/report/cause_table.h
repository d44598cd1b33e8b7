/* The functions and waits with the most excess, for people. */
#ifndef TT_REPORT_CAUSE_TABLE_H
#define TT_REPORT_CAUSE_TABLE_H

#include "analyze/finding.h"
#include "report/view.h"

/* Shows nothing unless the trace has samples or waits, or the verdict names a span. */
void tt_causes_show(struct tt_view *view, const struct tt_slow *slow);

#endif
