/* The clock that stamps events: the CPU's cycle counter where the kernel trusts it, else CLOCK_MONOTONIC_RAW.
 * Every call here is safe in a signal handler. */
#ifndef TIMETRACE_CLOCK_H
#define TIMETRACE_CLOCK_H

#include "detail/api.h"

#if defined(__x86_64__)
#include "detail/x86_64.h"
#elif defined(__aarch64__)
#include "detail/aarch64.h"
#else
#include "detail/generic.h"
#endif

/* Not API: the parts of TimeTraceClock_now() that live in the library. */
TIMETRACE_API int TimeTraceDetail_usesCounter_v1;
TIMETRACE_API uint64_t TimeTraceDetail_readClock_v1(void);

/** The time in ticks. The CPU may run neighbouring instructions before or after the read. */
TIMETRACE_INLINE_ uint64_t TimeTraceClock_now(void) {
    if (TIMETRACE_LIKELY_(__atomic_load_n(&TimeTraceDetail_usesCounter_v1, __ATOMIC_RELAXED)))
        return TimeTraceDetail_readCounter();
    return TimeTraceDetail_readClock_v1();
}

/** The time in ticks, read after all earlier instructions have finished and before any later one starts. */
TIMETRACE_INLINE_ uint64_t TimeTraceClock_nowFenced(void) {
    uint64_t ticks;
    TimeTraceDetail_fence();
    ticks = TimeTraceClock_now();
    TimeTraceDetail_fence();
    return ticks;
}

/** The clock's rate, which does not change once it is known. The first call of this or of a conversion
 *  waits until the process is 2 ms old. */
TIMETRACE_API double TimeTraceClock_ticksPerSecond(void);

/** Conversions round to nearest. A result past UINT64_MAX is UINT64_MAX; a negative one, or NaN, is 0. */
TIMETRACE_API uint64_t TimeTraceClock_toNanoseconds(uint64_t ticks);
TIMETRACE_API uint64_t TimeTraceClock_fromNanoseconds(uint64_t nanoseconds);
TIMETRACE_API double TimeTraceClock_toSeconds(uint64_t ticks);
TIMETRACE_API uint64_t TimeTraceClock_fromSeconds(double seconds);

/** Spins for at least this long without giving up the CPU. */
TIMETRACE_API void TimeTraceClock_busyWait(uint64_t nanoseconds);

#endif
