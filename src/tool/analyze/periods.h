/* The periods that a thread spent in some state, such as off the CPU. A zeroed list is empty. */
#ifndef TT_ANALYZE_PERIODS_H
#define TT_ANALYZE_PERIODS_H

#include "base/array.h"
#include "read/event.h"

struct tt_period {
    tt_time end;
    tt_time total; /* of this period and all before it */
};

struct tt_periods {
    TT_ARRAY(struct tt_period) all;
};

/* Any part before the end of the last period is dropped. Returns 0 or -ENOMEM. */
int tt_periods_add(struct tt_periods *periods, tt_time start, tt_time end);

/* How much of the time from `start` to `end` they cover. */
tt_time tt_periods_between(const struct tt_periods *periods, tt_time start, tt_time end);

#endif
