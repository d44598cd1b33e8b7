/* `slow` for each group of requests. */
#ifndef TT_ANALYZE_GROUPS_H
#define TT_ANALYZE_GROUPS_H

#include "analyze/slow.h"

/* Each takes passes of its own over the trace. Past this, the smallest are left out, with a note. */
enum { TT_MOST_GROUPS = 20 };

struct tt_slow_groups {
    struct tt_slow items[TT_MOST_GROUPS]; /* the one with the most requests first */
    size_t count;
};

/* If the requests were found with no grouping, there is one for them all. Returns as tt_slow_make() does. */
int tt_slow_groups_make(struct tt_slow_groups *groups, struct tt_cursor *cursor, struct tt_latencies *found,
                        const struct tt_slow_options *options);
void tt_slow_groups_free(struct tt_slow_groups *groups);

#endif
