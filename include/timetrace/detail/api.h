/* What every public header needs. Include those headers, not this one. */
#ifndef TIMETRACE_DETAIL_API_H
#define TIMETRACE_DETAIL_API_H

#include <stddef.h>
#include <stdint.h>

#define TIMETRACE_VERSION "1.1.0"

#ifdef __cplusplus
#define TIMETRACE_API extern "C" __attribute__((visibility("default")))
#define TIMETRACE_CAST_(type, value) static_cast<type>(value)
#else
#define TIMETRACE_API extern __attribute__((visibility("default")))
#define TIMETRACE_CAST_(type, value) ((type)(value))
#endif

/* A function that events call: through its address, with no PLT stub between, where the compiler can. */
#if __has_attribute(noplt)
#define TIMETRACE_ENTRY_ TIMETRACE_API TIMETRACE_NO_THROW_ __attribute__((noplt))
#else
#define TIMETRACE_ENTRY_ TIMETRACE_API TIMETRACE_NO_THROW_
#endif
#define TIMETRACE_NO_THROW_ __attribute__((nothrow))

/* A program's own function hooks may record, so they must not be called for ours. */
#define TIMETRACE_UNHOOKED_ __attribute__((no_instrument_function))

/* In C++ these are not static, since a module's exported inline functions could not use them. */
#ifdef __cplusplus
#define TIMETRACE_SMALL_ inline TIMETRACE_UNHOOKED_ __attribute__((visibility("hidden")))
#else
#define TIMETRACE_SMALL_ static __inline__ TIMETRACE_UNHOOKED_ __attribute__((unused))
#endif

/* Only for the inline path: it costs kilobytes at -O0, and gcc refuses it in a function for another target.
 */
#define TIMETRACE_INLINE_ TIMETRACE_SMALL_ __attribute__((always_inline))

#ifdef __OPTIMIZE__
#define TIMETRACE_LIKELY_(condition) (__builtin_expect(!!(condition), 1) != 0)
#else
#define TIMETRACE_LIKELY_(condition) (!!(condition))
#endif
#define TIMETRACE_JOIN_(a, b) TIMETRACE_JOIN_EXPANDED_(a, b)
#define TIMETRACE_JOIN_EXPANDED_(a, b) a##b

/** The cause and the remedy of this thread's last failed call, as a sentence; "" if none has failed. */
TIMETRACE_API const char *TimeTrace_errorMessage(void);

#endif
