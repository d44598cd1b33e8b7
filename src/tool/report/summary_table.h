/* What `summary` prints. */
#ifndef TT_REPORT_SUMMARY_TABLE_H
#define TT_REPORT_SUMMARY_TABLE_H

#include "analyze/summary.h"
#include "report/view.h"

void tt_summary_show(struct tt_view *view, const struct tt_summary *summary, const struct tt_trace *trace);

/* Says on stderr what the rows leave out. */
void tt_summary_report_notes(const struct tt_summary *summary);

#endif
