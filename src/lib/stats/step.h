/* How finely a clock counts, which may be far coarser than its ticks. */
#ifndef TT_STATS_STEP_H
#define TT_STATS_STEP_H

#include <stddef.h>
#include <stdint.h>

/* The step of a clock, from at least one of the non-zero times between two reads. Overwrites them. */
uint64_t tt_stats_step_of(uint64_t *intervals, size_t count);

/* Measures the step of our clock in ticks, from at most `room` intervals. */
uint64_t tt_stats_clock_step(uint64_t *intervals, size_t room);

#endif
