/* A diff of requests as `slow` finds them. */
#ifndef TT_ANALYZE_DIFF_REQUESTS_H
#define TT_ANALYZE_DIFF_REQUESTS_H

#include "analyze/diff.h"
#include "analyze/latencies.h"

/* In place of tt_diff_add_run(): adds a run with one row, or one for each group. `words` must name a span, or
 * both texts. Returns 0, or -errno with the message set. */
int tt_diff_add_requests(struct tt_diff *diff, enum tt_side side, struct tt_cursor *cursor,
                         const struct tt_request_words *words);

#endif
