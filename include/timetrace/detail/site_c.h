/* A site in C. Not API. */
#ifndef TIMETRACE_DETAIL_SITE_C_H
#define TIMETRACE_DETAIL_SITE_C_H

#include "calls.h"

#define TIMETRACE_PICK_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, picked, ...) picked
#define TIMETRACE_COUNT_(...)                                                                               \
    TIMETRACE_PICK_(__VA_ARGS__, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, 8, 7, 6, \
                    5, 4, 3, 2, 1, 0, ~)
#define TIMETRACE_HAS_ARGUMENTS_(...) \
    TIMETRACE_PICK_(__VA_ARGS__, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, ~)
#define TIMETRACE_FIRST_(first, ...) first

/* clang-format off */
/* Applies m(index, argument) to each argument after the format. */
#define TIMETRACE_EACH_(m, ...) TIMETRACE_JOIN_(TIMETRACE_EACH_, TIMETRACE_COUNT_(__VA_ARGS__))(m, __VA_ARGS__)
#define TIMETRACE_EACH_0(m, format)
#define TIMETRACE_EACH_1(m, format, a) m(0, a)
#define TIMETRACE_EACH_2(m, format, a, b) m(0, a) m(1, b)
#define TIMETRACE_EACH_3(m, format, a, b, c) m(0, a) m(1, b) m(2, c)
#define TIMETRACE_EACH_4(m, format, a, b, c, d) m(0, a) m(1, b) m(2, c) m(3, d)
#define TIMETRACE_EACH_5(m, format, a, b, c, d, e) m(0, a) m(1, b) m(2, c) m(3, d) m(4, e)
#define TIMETRACE_EACH_6(m, format, a, b, c, d, e, f) m(0, a) m(1, b) m(2, c) m(3, d) m(4, e) m(5, f)
#define TIMETRACE_EACH_7(m, format, a, b, c, d, e, f, g) m(0, a) m(1, b) m(2, c) m(3, d) m(4, e) m(5, f) m(6, g)
#define TIMETRACE_EACH_8(m, format, a, b, c, d, e, f, g, h) \
    m(0, a) m(1, b) m(2, c) m(3, d) m(4, e) m(5, f) m(6, g) m(7, h)
#define TIMETRACE_EACH_MANY(...)

#define TIMETRACE_IF_ __builtin_choose_expr
#define TIMETRACE_IS_POINTER_(x) (__builtin_classify_type(x) == 5)
/* An integer of more than 64 bits keeps its magnitude as a double. */
#define TIMETRACE_IS_REAL_(x) (__builtin_classify_type(x) == 8 || sizeof(__typeof__(x)) > 8)

#define TIMETRACE_TYPE_OF_(x) \
    _Generic((x), \
        char *: TIMETRACE_CHARS_, const char *: TIMETRACE_CHARS_, \
        signed char *: TIMETRACE_CHARS_, const signed char *: TIMETRACE_CHARS_, \
        unsigned char *: TIMETRACE_CHARS_, const unsigned char *: TIMETRACE_CHARS_, \
        unsigned: TIMETRACE_UINT32_, unsigned long long: TIMETRACE_UINT64_, \
        unsigned long: sizeof(long) > 4 ? TIMETRACE_UINT64_ : TIMETRACE_UINT32_, \
        default: TIMETRACE_IS_POINTER_(x) ? TIMETRACE_POINTER_ : TIMETRACE_IS_REAL_(x) ? TIMETRACE_DOUBLE_ \
                 : sizeof(__typeof__(x)) > 4 ? TIMETRACE_INT64_ : TIMETRACE_INT32_)

/* Every arm of a choice must compile, so the first is given a harmless operand when it is not the one chosen. */
#define TIMETRACE_STORED_(x) \
    TIMETRACE_IF_(TIMETRACE_IS_REAL_(x), (double)TIMETRACE_IF_(TIMETRACE_IS_REAL_(x), x, 0), \
    TIMETRACE_IF_(TIMETRACE_IS_POINTER_(x), (uint64_t)(uintptr_t)(x), \
    TIMETRACE_IF_(sizeof(__typeof__(x)) > 4, (uint64_t)TIMETRACE_IF_(TIMETRACE_IS_POINTER_(x), 0, x), \
                  (uint32_t)(uintptr_t)(x))))

/* The conditional promotes as a variadic call would, and lets a bit-field or an array through. */
#define TIMETRACE_TAKE_(i, argument) __auto_type timetrace_argument##i = 1 ? (argument) : 0;
#define TIMETRACE_TYPE_(i, argument) | (uint32_t)TIMETRACE_TYPE_OF_(timetrace_argument##i) << 4 * (i)
#define TIMETRACE_MEMBER_(i, argument) __typeof__(TIMETRACE_STORED_(timetrace_argument##i)) value##i;
#define TIMETRACE_PUT_(i, argument) timetrace_as.values.value##i = TIMETRACE_STORED_(timetrace_argument##i);

/* A site, whose value is that of `finish`. That may use timetrace_site, timetrace_is_literal, timetrace_as.words
 * and timetrace_count. A constant settles whether the format is a literal before inlining can make a parameter
 * look like one, which would let two formats share a site. Three spare bytes keep the values from being an empty
 * structure, or a needlessly packed one, which compilers may warn of. */
#define TIMETRACE_SITE_THEN_(kind, finish, ...) \
    __extension__({ \
        _Static_assert(TIMETRACE_PICK_(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, ~), \
                       "an event takes at most 8 arguments"); \
        TIMETRACE_EACH_(TIMETRACE_TAKE_, __VA_ARGS__) \
        struct __attribute__((__packed__)) timetrace_values { \
            TIMETRACE_EACH_(TIMETRACE_MEMBER_, __VA_ARGS__) uint16_t timetrace_two; char timetrace_one; }; \
        enum { timetrace_is_literal = __builtin_constant_p(TIMETRACE_FIRST_(__VA_ARGS__, ~)), \
               timetrace_count = sizeof(struct timetrace_values) / 4 }; \
        static struct TimeTraceDetail_typedSite timetrace_site = { \
            TIMETRACE_SITE_(kind, timetrace_is_literal), 0 TIMETRACE_EACH_(TIMETRACE_TYPE_, __VA_ARGS__)}; \
        union { struct timetrace_values values; uint32_t words[timetrace_count > 4 ? timetrace_count : 4]; } \
            timetrace_as; \
        TIMETRACE_EACH_(TIMETRACE_PUT_, __VA_ARGS__) \
        finish; \
    })
/* clang-format on */

#define TIMETRACE_NUMBER_(number) ((uint64_t)(number))

#define TIMETRACE_HERE_(...) &timetrace_site, TIMETRACE_FIRST_(__VA_ARGS__, ~)

#define TIMETRACE_WRITE_(kind, ...)                                                         \
    TIMETRACE_SITE_THEN_(kind,                                                              \
                         TIMETRACE_CALL_(&timetrace_site, TIMETRACE_FIRST_(__VA_ARGS__, ~), \
                                         timetrace_as.words, timetrace_count),              \
                         __VA_ARGS__)
#define TIMETRACE_WRITE_VALUE_(name, ...) TIMETRACE_WRITE_(TIMETRACE_VALUE_, name, (__VA_ARGS__))

/* For the entry points that take the words in memory, and one number more. */
#define TIMETRACE_WRITE_WITH_(kind, entry, number, ...)                                                     \
    TIMETRACE_SITE_THEN_(                                                                                   \
        kind, entry(TIMETRACE_HERE_(__VA_ARGS__), timetrace_count > 0 ? timetrace_as.words : NULL, number), \
        __VA_ARGS__)

#define TIMETRACE_WRITE_INLINE_(...)                                                                     \
    __extension__({                                                                                      \
        uint64_t timetrace_control = TimeTraceDetail_control();                                          \
        if (TIMETRACE_LIKELY_(timetrace_control & TIMETRACE_ON_))                                        \
            TIMETRACE_SITE_THEN_(                                                                        \
                TIMETRACE_POINT_,                                                                        \
                TimeTraceDetail_recordInline(timetrace_control, TIMETRACE_HERE_(__VA_ARGS__),            \
                                             timetrace_is_literal, timetrace_as.words, timetrace_count), \
                __VA_ARGS__);                                                                            \
        (void)0;                                                                                         \
    })

TIMETRACE_SMALL_ void TimeTraceDetail_leaveScope(const uint64_t *head) {
    if (TIMETRACE_LIKELY_(*head))
        TimeTraceDetail_endScope_v2(*head);
}

TIMETRACE_SMALL_ void TimeTraceDetail_leaveRequestScope(const struct TimeTraceDetail_request *request) {
    if (TIMETRACE_LIKELY_(request->start))
        TimeTraceDetail_endRequestScope_v2(request->start, request->id);
}

#define TIMETRACE_DECLARE_SCOPE_(name, ...)                                                    \
    __attribute__((__cleanup__(TimeTraceDetail_leaveScope), __unused__)) const uint64_t name = \
        (TIMETRACE_CHECK_(__VA_ARGS__),                                                        \
         TIMETRACE_IS_ON_() ? TIMETRACE_WRITE_(TIMETRACE_SCOPE_KIND_, __VA_ARGS__) : 0)

#define TIMETRACE_DECLARE_REQUEST_(name, number, ...)                                                      \
    __attribute__((__cleanup__(TimeTraceDetail_leaveRequestScope), __unused__))                            \
    const struct TimeTraceDetail_request name = __extension__({                                            \
        struct TimeTraceDetail_request timetrace_request = {0, 0};                                         \
        TIMETRACE_CHECK_(__VA_ARGS__);                                                                     \
        if (TIMETRACE_IS_ON_()) {                                                                          \
            timetrace_request.id = (uint64_t)(number);                                                     \
            timetrace_request.start =                                                                      \
                TIMETRACE_WRITE_WITH_(TIMETRACE_REQUEST_SCOPE_KIND_, TimeTraceDetail_beginRequestScope_v2, \
                                      timetrace_request.id, __VA_ARGS__);                                  \
        }                                                                                                  \
        timetrace_request;                                                                                 \
    })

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
#define TIMETRACE_CHECK_VALUE_(name, ...) (void)(0 && TimeTraceDetail_checkValue(name, (double)(__VA_ARGS__)))

#endif
