/* What `slow` prints. */
#ifndef TT_REPORT_SLOW_TABLE_H
#define TT_REPORT_SLOW_TABLE_H

#include "analyze/finding.h"
#include "report/view.h"

/* One finding for each group of requests, or one for them all. */
void tt_slow_show(struct tt_view *view, const struct tt_slow *groups, size_t count);

#endif
