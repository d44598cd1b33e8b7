/* With -DTIMETRACE_NO_LIBRARY, what stands in for the functions of <timetrace.h>. Not API.
 * There is never anything to print, and the clock is the kernel's, in nanoseconds. */
#ifndef TIMETRACE_DETAIL_NO_LIBRARY_H
#define TIMETRACE_DETAIL_NO_LIBRARY_H

#include <errno.h>

/* By its symbol, since strict C does not declare it. That symbol takes two longs on every Linux. */
TIMETRACE_API int TimeTraceDetail_getTime(int clock, long *time) __asm__("clock_gettime");

TIMETRACE_SMALL_ uint64_t TimeTraceDetail_kernelNow(void) {
    enum { MONOTONIC_RAW = 4 };
    long time[2];
    TimeTraceDetail_getTime(MONOTONIC_RAW, time);
    return TIMETRACE_CAST_(uint64_t, time[0]) * 1000000000 + TIMETRACE_CAST_(uint64_t, time[1]);
}

TIMETRACE_SMALL_ void TimeTraceDetail_spin(uint64_t nanoseconds) {
    uint64_t start = TimeTraceDetail_kernelNow();
    while (TimeTraceDetail_kernelNow() - start < nanoseconds)
        TimeTraceDetail_relax();
}

TIMETRACE_SMALL_ uint64_t TimeTraceDetail_inNanoseconds(double seconds) {
    double rounded = seconds * 1e9 + 0.5;
    return rounded >= 18446744073709551616.0 ? UINT64_MAX
           : rounded > 0                     ? TIMETRACE_CAST_(uint64_t, rounded)
                                             : 0;
}

TIMETRACE_SMALL_ uint64_t TimeTraceDetail_sameTicks(uint64_t ticks) {
    return ticks;
}

TIMETRACE_SMALL_ int TimeTraceDetail_ignore(const void *first, const void *second, int status) {
    (void)first, (void)second;
    return status;
}

#define TimeTraceClock_now() TimeTraceDetail_kernelNow()
#define TimeTraceClock_nowFenced() TimeTraceDetail_kernelNow()
#define TimeTraceClock_ticksPerSecond() 1e9
#define TimeTraceClock_toNanoseconds(ticks) TimeTraceDetail_sameTicks(ticks)
#define TimeTraceClock_fromNanoseconds(nanoseconds) TimeTraceDetail_sameTicks(nanoseconds)
#define TimeTraceClock_toSeconds(ticks) (TIMETRACE_CAST_(double, TimeTraceDetail_sameTicks(ticks)) / 1e9)
#define TimeTraceClock_fromSeconds(seconds) TimeTraceDetail_inNanoseconds(seconds)
#define TimeTraceClock_busyWait(nanoseconds) TimeTraceDetail_spin(nanoseconds)

#define TimeTrace_nameThread(name) TimeTraceDetail_ignore(name, "", 0)
#define TimeTrace_print() TimeTraceDetail_ignore("", "", 0)
#define TimeTrace_printTo(stream) TimeTraceDetail_ignore(stream, "", 0)
#define TimeTrace_set(name, value) TimeTraceDetail_ignore(name, value, 0)
#define TimeTrace_save(path) TimeTraceDetail_ignore(path, "", -ENOSYS)
#define TimeTrace_errorMessage() "there is no trace: this program was built with TIMETRACE_NO_LIBRARY"
#define TimeTrace_printAtExit() ((void)0)
#define TimeTrace_freeze() ((void)0)
#define TimeTrace_resume() ((void)0)
#define TimeTrace_reset() ((void)0)

#endif
