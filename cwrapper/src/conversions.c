/* Conversions at a given rate, in the double arithmetic that gives PerfUtils' results. */
#include "PerfUtils/perfutils_detail.h"
#include "timetrace/clock.h"

/* The private statics of Cycles.h. */
TIMETRACE_API double tt_perfutils_known_rate, tt_perfutils_mock_rate;
TIMETRACE_API uint64_t tt_perfutils_mock_ticks;
double tt_perfutils_known_rate, tt_perfutils_mock_rate;
uint64_t tt_perfutils_mock_ticks;

double tt_perfutils_rate(double rate) {
    if (rate != 0)
        return rate;
    if (tt_perfutils_mock_rate != 0)
        return tt_perfutils_mock_rate;
    __atomic_load(&tt_perfutils_known_rate, &rate, __ATOMIC_RELAXED);
    if (rate == 0) {
        rate = TimeTraceClock_ticksPerSecond();
        __atomic_store(&tt_perfutils_known_rate, &rate, __ATOMIC_RELAXED);
    }
    return rate;
}

static uint64_t nearest(double value) {
    return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)(value + 0.5) : 0;
}

uint64_t tt_perfutils_to_ns(uint64_t cycles, double rate) {
    return nearest(1e9 * (double)cycles / tt_perfutils_rate(rate));
}

uint64_t tt_perfutils_from_ns(double nanoseconds, double rate) {
    return nearest(nanoseconds * tt_perfutils_rate(rate) / 1e9);
}

uint64_t tt_perfutils_from_seconds(double seconds, double rate) {
    return nearest(seconds * tt_perfutils_rate(rate));
}

/* Long enough by both clocks, which differ by some parts in a million. */
void tt_perfutils_sleep(uint64_t microseconds) {
    uint64_t start = TimeTraceClock_now(), nanoseconds = nearest((double)microseconds * 1e3);
    TimeTraceClock_busyWait(nanoseconds);
    for (uint64_t ticks = TimeTraceClock_fromNanoseconds(nanoseconds); TimeTraceClock_now() - start < ticks;)
        TimeTraceDetail_relax();
}
