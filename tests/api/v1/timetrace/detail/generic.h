/* A CPU whose counter we do not know: the fallback clock is always chosen. Not API. */
#ifndef TIMETRACE_DETAIL_GENERIC_H
#define TIMETRACE_DETAIL_GENERIC_H

#include "api.h"

#define TIMETRACE_HAS_COUNTER_ 0

TIMETRACE_INLINE_ uint64_t TimeTraceDetail_readCounter(void) {
    return 0;
}

TIMETRACE_INLINE_ uint32_t TimeTraceDetail_readCounterHalves(uint32_t *high) {
    return *high = 0;
}

TIMETRACE_INLINE_ void TimeTraceDetail_fence(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

TIMETRACE_INLINE_ void TimeTraceDetail_relax(void) {}

#endif
