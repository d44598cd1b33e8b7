/* What `diff` prints. */
#ifndef TT_REPORT_DIFF_TABLE_H
#define TT_REPORT_DIFF_TABLE_H

#include "analyze/diff.h"
#include "report/view.h"

void tt_diff_show(struct tt_view *view, const struct tt_diff *diff);

/* Says on stderr how far the comparison can be trusted. */
void tt_diff_report_notes(const struct tt_diff *diff);

/* Names on stderr each row that is slower by more than `limit` percent, and returns how many there are. */
size_t tt_diff_report_failures(const struct tt_diff *diff, double limit);

#endif
