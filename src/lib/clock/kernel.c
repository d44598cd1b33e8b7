/* The kernel's clocks, in nanoseconds. */
#include <time.h>

#include "clock/clock.h"

static uint64_t read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t tt_clock_raw_ns(void) {
    return read_ns(CLOCK_MONOTONIC_RAW);
}

uint64_t tt_clock_wall_ns(void) {
    return read_ns(CLOCK_REALTIME);
}
