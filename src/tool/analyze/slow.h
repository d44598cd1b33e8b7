/* Why the slow requests are slow. */
#ifndef TT_ANALYZE_SLOW_H
#define TT_ANALYZE_SLOW_H

#include "analyze/finding.h"

enum { TT_ALL_GROUPS = -1 };

struct tt_slow_options {
    double percentile;   /* above 0 and below 100 */
    size_t worst;        /* how many requests to give in full */
    bool lists_requests; /* only with TT_ALL_GROUPS */
    bool wants_profile;  /* of spans too, even where the steps already name the cause */
};

/* Reads the trace up to six times from its start. `group` is one of found->groups, or TT_ALL_GROUPS. If
 * there are only kept or partial requests, `latency` and `steps` are empty. Returns 0, or -errno with the
 * message set. Free it either way. */
int tt_slow_make(struct tt_slow *slow, struct tt_cursor *cursor, struct tt_latencies *found, int group,
                 const struct tt_slow_options *options);
void tt_slow_free(struct tt_slow *slow);

#endif
