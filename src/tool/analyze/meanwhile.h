/* What other threads did while the watched requests were slow, and did not do during typical ones. Two
 * questions: which step the thread that a request waited for was in, and which span of any thread overlaps
 * the slow requests. */
#ifndef TT_ANALYZE_MEANWHILE_H
#define TT_ANALYZE_MEANWHILE_H

#include "analyze/classes.h"

/* Reads the trace from its start, if it can tell anything, and sets `awaited` and `overlap`. Returns 0 or
 * -errno. */
int tt_look_at_meanwhile(struct tt_slow *slow, const struct tt_classes *classes, struct tt_cursor *cursor);

#endif
