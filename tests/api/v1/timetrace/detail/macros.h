/* What the macros of <timetrace.h> expand to. Not API. */
#ifndef TIMETRACE_DETAIL_MACROS_H
#define TIMETRACE_DETAIL_MACROS_H

#ifdef __cplusplus
#include "arguments_cxx.h"
#else
#include "arguments_c.h"
#endif

#define TIMETRACE_FIRST_(first, ...) first
#define TIMETRACE_PICK_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, picked, ...) picked
#define TIMETRACE_COUNT_(...)                                                                               \
    TIMETRACE_PICK_(__VA_ARGS__, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, 8, 7, 6, \
                    5, 4, 3, 2, 1, 0, ~)
#define TIMETRACE_HAS_ARGUMENTS_(...) \
    TIMETRACE_PICK_(__VA_ARGS__, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, ~)

/* Never called: they let the compiler check a format, and count as a use of the arguments. */
TIMETRACE_API int TimeTraceDetail_checkFormat(const char *format, ...) __attribute__((format(printf, 1, 2)));
TIMETRACE_API int TimeTraceDetail_checkValue(const char *name, double number);

/* A lone format that is not a literal is safe here, but would trip -Wformat-security. */
#ifdef __clang__
#define TIMETRACE_CHECK_0(format) \
    TimeTraceDetail_checkFormat(__builtin_choose_expr(__builtin_constant_p(format), format, "-"))
#else
#define TIMETRACE_CHECK_0(format) TimeTraceDetail_checkFormat(__builtin_constant_p(format) ? (format) : "-")
#endif
#define TIMETRACE_CHECK_1 TimeTraceDetail_checkFormat
#define TIMETRACE_CHECK_(...) \
    (void)(0 && TIMETRACE_JOIN_(TIMETRACE_CHECK_, TIMETRACE_HAS_ARGUMENTS_(__VA_ARGS__))(__VA_ARGS__))
#define TIMETRACE_CHECK_VALUE_(name, ...) \
    (void)(0 && TimeTraceDetail_checkValue(name, TIMETRACE_CAST_(double, (__VA_ARGS__))))

#ifdef TIMETRACE_DISABLE

#define TIMETRACE_EVENT_(kind, stamp, ...) ((void)(0 && (stamp) + 1), TIMETRACE_CHECK_(__VA_ARGS__))
#define TIMETRACE_SAMPLE_(name, ...) TIMETRACE_CHECK_VALUE_(name, __VA_ARGS__)
#define TIMETRACE_END_() ((void)0)
#define TIMETRACE_SCOPE_(...) TIMETRACE_CHECK_(__VA_ARGS__)
#define TIMETRACE_KEEP_(from) ((void)(0 && (from) + 1))

#else

/* A constant settles whether the format is a literal before inlining can make a parameter look like one,
 * which would let two formats share a site. */
#define TIMETRACE_IF_ON_(kind, stamp, ...)                                                                 \
    __extension__({                                                                                        \
        TIMETRACE_CONSTANT_(timetrace_is_literal, __builtin_constant_p(TIMETRACE_FIRST_(__VA_ARGS__, ~))); \
        static struct TimeTraceDetail_site timetrace_site = TIMETRACE_SITE_(kind, timetrace_is_literal);   \
        uint64_t timetrace_control = TimeTraceDetail_control();                                            \
        if (TIMETRACE_LIKELY_(timetrace_control & TIMETRACE_ON_)) {                                        \
            TIMETRACE_WRITE_(kind, stamp, __VA_ARGS__);                                                    \
        }                                                                                                  \
        (void)0;                                                                                           \
    })

#define TIMETRACE_EVENT_(kind, stamp, ...) \
    (TIMETRACE_CHECK_(__VA_ARGS__), TIMETRACE_IF_ON_(kind, stamp, __VA_ARGS__))
#define TIMETRACE_SAMPLE_(name, ...) \
    (TIMETRACE_CHECK_VALUE_(name, __VA_ARGS__), TIMETRACE_IF_ON_(TIMETRACE_VALUE_, 0, name, (__VA_ARGS__)))
#define TIMETRACE_END_() TimeTraceDetail_end()
#define TIMETRACE_SCOPE_(...)                                                                \
    __attribute__((cleanup(TimeTraceDetail_leaveScope), unused)) const char TIMETRACE_JOIN_( \
        timetrace_scope, __COUNTER__) = (TIMETRACE_EVENT_(TIMETRACE_BEGIN_, 0, __VA_ARGS__), '\0')
#define TIMETRACE_KEEP_(from)                                                                        \
    (TIMETRACE_LIKELY_(TimeTraceDetail_control() & TIMETRACE_ON_) ? TimeTraceDetail_keepIfSlow(from) \
                                                                  : (void)0)

#endif
#endif
