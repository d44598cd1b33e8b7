/* Says in words which spans and requests did not pair plainly, and what that means for their times. */
#ifndef TT_READ_FAULTS_H
#define TT_READ_FAULTS_H

#include "read/spans.h"
#include "read/trace.h"

int tt_faults_note(struct tt_trace *trace, const struct tt_span_faults *spans, uint64_t requests_in_doubt);

#endif
