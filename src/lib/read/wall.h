/* A process's time of day. Its *points* each give the wall clock at one stamp. Between two points the wall
 * clock runs evenly, unless it was stepped; then the nearer point counts. So an event has the time that the
 * process's own log would have shown. */
#ifndef TT_READ_WALL_H
#define TT_READ_WALL_H

#include "read/trace.h"

/* Passes over a point from before 1970. Returns 0 or -ENOMEM. */
int tt_wall_add(struct tt_process *process, uint64_t ticks, int64_t wall_ns);

/* Call it after adding points, once the clock's rate is known: sorts them, and drops those that tell nothing.
 * Returns the largest step in nanoseconds, or 0. */
double tt_wall_settle(struct tt_process *process);

/* Drops all but the latest `most` points. */
void tt_wall_forget(struct tt_process *process, size_t most);

/* Nanoseconds since 1970, or 0 if the process has no points. Takes logarithmic time. */
int64_t tt_wall_time(const struct tt_process *process, tt_time time);

/* The same where the process is not known: 0 unless all that were running then agree within 10 ms. */
int64_t tt_wall_time_of_trace(const struct tt_trace *trace, tt_time time);

#endif
