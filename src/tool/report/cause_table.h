/* The functions and waits with the most excess, for people. */
#ifndef TT_REPORT_CAUSE_TABLE_H
#define TT_REPORT_CAUSE_TABLE_H

#include "analyze/finding.h"
#include "report/view.h"

static inline bool tt_causes_are_shown(const struct tt_slow *slow) {
    return slow->profile.has_samples || slow->profile.has_waits || slow->cause_count || slow->rest;
}

void tt_causes_show(struct tt_view *view, const struct tt_slow *slow);

#endif
