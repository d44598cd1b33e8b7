/* When the run's slowest requests were, by tt_clock_machine_ns(): those that living processes publish now,
 * and those that ended processes last did. */
#ifndef TT_LAUNCH_SLOW_TIMES_H
#define TT_LAUNCH_SLOW_TIMES_H

#include "launch/collector.h"

struct tt_slow_time {
    uint64_t process, from_ticks; /* which it is */
    uint64_t from_ns, to_ns;
};

/* A zeroed one is empty. Release with free(times.all.items). */
struct tt_slow_times {
    TT_ARRAY(struct tt_slow_time) all; /* longest first */
    uint64_t signature;                /* of what was published */
};

/* Returns whether they have changed. Call it before the collector lets go of any files. */
bool tt_slow_times_update(struct tt_slow_times *times, const struct tt_collector *collector);

#endif
