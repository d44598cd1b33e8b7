/* The durations of one request or span, second by second, for the last TT_SECONDS_KEPT seconds. They are
 * counted in buckets, so memory does not follow their number, and a percentile is within 1.6%. */
#ifndef TT_TOP_SECONDS_H
#define TT_TOP_SECONDS_H

#include "base/array.h"
#include "read/event.h"

enum { TT_SECONDS_KEPT = 30 };
#define TT_SECOND (INT64_C(1000000000) * TT_TIME_PER_NS)

struct tt_bucket {
    uint32_t number, count;
};

struct tt_second {
    int64_t number;
    tt_time least, most;
    TT_ARRAY(struct tt_bucket) buckets; /* those in use, in order */
};

/* Zeroed, it is empty. */
struct tt_seconds {
    struct tt_second ring[TT_SECONDS_KEPT];
};

struct tt_figures {
    uint64_t count; /* if it is 0, so are the rest */
    tt_time median, p99, max;
};

/* `second` is not negative. Returns 0 or -ENOMEM. */
int tt_seconds_add(struct tt_seconds *seconds, int64_t second, tt_time duration);

/* Over the seconds from `first` to `last`, both included. */
struct tt_figures tt_seconds_figures(const struct tt_seconds *seconds, int64_t first, int64_t last);

bool tt_seconds_has_any(const struct tt_seconds *seconds, int64_t first, int64_t last);

void tt_seconds_free(struct tt_seconds *seconds);

#endif
