/* Puts the stamps of any process of this machine on one clock, tt_clock_machine_ns(). It is as exact as
 * choosing blocks needs, and does not depend on anchors in the pools. */
#ifndef TT_LAUNCH_MACHINE_TIME_H
#define TT_LAUNCH_MACHINE_TIME_H

#include <stdbool.h>
#include <stdint.h>

/* The result lies between 1 and the present. The first call may take 2 ms. */
int64_t tt_machine_time(uint64_t ticks, bool is_fallback_clock);

#endif
