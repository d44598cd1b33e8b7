/* The pass that looks inside the steps of typical and slow requests. */
#ifndef TT_ANALYZE_PROFILER_H
#define TT_ANALYZE_PROFILER_H

#include "analyze/classes.h"

/* Reads the trace from its start, and fills in slow->profile. The steps must be ranked. Returns 0 or -errno.
 */
int tt_make_profile(struct tt_slow *slow, const struct tt_classes *classes, struct tt_cursor *cursor,
                    struct tt_latencies *found);

#endif
