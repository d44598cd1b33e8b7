/* What every public header needs. Include those headers, not this one. */
#ifndef TIMETRACE_DETAIL_API_H
#define TIMETRACE_DETAIL_API_H

#include <stddef.h>
#include <stdint.h>

#define TIMETRACE_VERSION "1.0.0"

#ifdef __cplusplus
#define TIMETRACE_API extern "C" __attribute__((visibility("default")))
#define TIMETRACE_CAST_(type, value) static_cast<type>(value)
#else
#define TIMETRACE_API extern __attribute__((visibility("default")))
#define TIMETRACE_CAST_(type, value) ((type)(value))
#endif

#define TIMETRACE_INLINE_ static __inline__ __attribute__((always_inline, unused))
#define TIMETRACE_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#define TIMETRACE_JOIN_(a, b) TIMETRACE_JOIN_EXPANDED_(a, b)
#define TIMETRACE_JOIN_EXPANDED_(a, b) a##b

/** The cause and the remedy of this thread's last failed call, as a sentence; "" if none has failed. */
TIMETRACE_API const char *TimeTrace_errorMessage(void);

#endif
