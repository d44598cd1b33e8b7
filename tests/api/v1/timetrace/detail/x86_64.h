/* The cycle counter of x86-64. Not API. */
#ifndef TIMETRACE_DETAIL_X86_64_H
#define TIMETRACE_DETAIL_X86_64_H

#include "api.h"

#define TIMETRACE_HAS_COUNTER_ 1

/* An event stores the low half and compares the high one, so joining them would be wasted work. */
TIMETRACE_INLINE_ uint32_t TimeTraceDetail_readCounterHalves(uint32_t *high) {
    uint32_t low;
    __asm__ __volatile__("rdtsc" : "=a"(low), "=d"(*high));
    return low;
}

TIMETRACE_INLINE_ uint64_t TimeTraceDetail_readCounter(void) {
    return __builtin_ia32_rdtsc();
}

/* Linux makes lfence wait for earlier instructions on AMD too. */
TIMETRACE_INLINE_ void TimeTraceDetail_fence(void) {
    __asm__ __volatile__("lfence" ::: "memory");
}

TIMETRACE_INLINE_ void TimeTraceDetail_relax(void) {
    __asm__ __volatile__("pause");
}

#endif
