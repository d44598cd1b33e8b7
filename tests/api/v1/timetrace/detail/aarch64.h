/* The virtual counter of aarch64. Not API. */
#ifndef TIMETRACE_DETAIL_AARCH64_H
#define TIMETRACE_DETAIL_AARCH64_H

#include "api.h"

#define TIMETRACE_HAS_COUNTER_ 1

TIMETRACE_INLINE_ uint64_t TimeTraceDetail_readCounter(void) {
    uint64_t ticks;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

TIMETRACE_INLINE_ uint32_t TimeTraceDetail_readCounterHalves(uint32_t *high) {
    uint64_t ticks = TimeTraceDetail_readCounter();
    *high = TIMETRACE_CAST_(uint32_t, ticks >> 32);
    return TIMETRACE_CAST_(uint32_t, ticks);
}

TIMETRACE_INLINE_ void TimeTraceDetail_fence(void) {
    __asm__ __volatile__("isb" ::: "memory");
}

TIMETRACE_INLINE_ void TimeTraceDetail_relax(void) {
    __asm__ __volatile__("yield");
}

#endif
