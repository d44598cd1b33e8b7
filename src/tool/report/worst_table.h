/* What `slow --worst` prints. */
#ifndef TT_REPORT_WORST_TABLE_H
#define TT_REPORT_WORST_TABLE_H

#include "analyze/finding.h"
#include "report/view.h"

void tt_worst_show(struct tt_view *view, const struct tt_slow *slow);

#endif
