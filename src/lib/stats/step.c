#include "stats/step.h"

#include "clock/clock.h"
#include "stats/stats.h"
#include "timetrace/clock.h"

enum { PATIENCE_NS = 50000000 };

/* The least interval would show the cost of a read, and a common divisor fails on counters that add 22 and 23
 * in turn. So this finds the gaps between the intervals that occur, and takes the one that covers the middle
 * of their range when they are laid end to end by size. */
uint64_t tt_stats_step_of(uint64_t *intervals, size_t count) {
    tt_stats_sort_u64(intervals, count);
    count -= count / 4; /* the longest were interrupted */
    uint64_t least = intervals[0], range = intervals[count - 1] - least, covered = 0;
    for (size_t i = 0; i + 1 < count; i++)
        intervals[i] = intervals[i + 1] - intervals[i];
    tt_stats_sort_u64(intervals, count - 1);
    for (size_t i = 0; i + 1 < count; i++)
        if ((covered += intervals[i]) > range / 2)
            return intervals[i] < least ? intervals[i] : least;
    return least;
}

uint64_t tt_stats_clock_step(uint64_t *intervals, size_t room) {
    size_t count = 0;
    uint64_t deadline = tt_clock_raw_ns() + PATIENCE_NS;
    do {
        uint64_t start = TimeTraceClock_nowFenced(), end;
        for (size_t spins = count % 499; spins; spins--)
            __asm__ volatile("");
        while ((end = TimeTraceClock_nowFenced()) == start)
            continue;
        intervals[count++] = end - start;
    } while (count < room && tt_clock_raw_ns() < deadline);
    return tt_stats_step_of(intervals, count);
}
