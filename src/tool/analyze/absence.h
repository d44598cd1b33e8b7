/* Why a trace has no request. */
#ifndef TT_ANALYZE_ABSENCE_H
#define TT_ANALYZE_ABSENCE_H

#include "analyze/tracker.h"

/* Sets the message to the likeliest cause, and returns -ENOENT. */
int tt_explain_absence(const struct tt_trace *trace, const struct tt_request_words *words,
                       const struct tt_hindsight *seen);

#endif
