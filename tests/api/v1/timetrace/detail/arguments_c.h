/* Turns a C caller's arguments into types and 64-bit values. Not API. */
#ifndef TIMETRACE_DETAIL_ARGUMENTS_C_H
#define TIMETRACE_DETAIL_ARGUMENTS_C_H

#include "record.h"

/* The conditional promotes as a variadic call would, and lets a bit-field or an array through. */
#define TIMETRACE_TAKE_(i, argument) __auto_type timetrace_argument##i = 1 ? (argument) : 0;

#define TIMETRACE_CONSTANT_(name, value) enum { name = (value) }
#define TIMETRACE_IS_POINTER_(x) (__builtin_classify_type(x) == 5)
#define TIMETRACE_IS_REAL_(x) (__builtin_classify_type(x) == 8)
#define TIMETRACE_IF_ __builtin_choose_expr

/* clang-format off */
#define TIMETRACE_TYPE_OF_(x) \
    _Generic((x), \
        char *: TIMETRACE_CHARS_, const char *: TIMETRACE_CHARS_, \
        signed char *: TIMETRACE_CHARS_, const signed char *: TIMETRACE_CHARS_, \
        unsigned char *: TIMETRACE_CHARS_, const unsigned char *: TIMETRACE_CHARS_, \
        unsigned: TIMETRACE_UINT32_, unsigned long long: TIMETRACE_UINT64_, \
        unsigned long: sizeof(long) > 4 ? TIMETRACE_UINT64_ : TIMETRACE_UINT32_, \
        default: TIMETRACE_IS_POINTER_(x) ? TIMETRACE_POINTER_ : TIMETRACE_IS_REAL_(x) ? TIMETRACE_DOUBLE_ \
                 : sizeof(__typeof__(x)) > 4 ? TIMETRACE_INT64_ : TIMETRACE_INT32_)
/* clang-format on */

/* Both arms of a choice must compile, so each is given a harmless operand when it is not the one chosen. */
#define TIMETRACE_BITS_OF_(x)                                                                     \
    TIMETRACE_IF_(TIMETRACE_IS_REAL_(x),                                                          \
                  TimeTraceDetail_doubleBits((double)TIMETRACE_IF_(TIMETRACE_IS_REAL_(x), x, 0)), \
                  (uint64_t)TIMETRACE_IF_(TIMETRACE_IS_POINTER_(x), (uintptr_t)(x), x))

#define TIMETRACE_TYPE_(i) ((uint32_t)TIMETRACE_TYPE_OF_(timetrace_argument##i) << 4 * (i))
#define TIMETRACE_BITS_(i) TIMETRACE_BITS_OF_(timetrace_argument##i)

#define TIMETRACE_CALL_(kind, stamp, format, ...)                                                        \
    TimeTraceDetail_event(timetrace_control, &timetrace_site, kind, timetrace_is_literal, stamp, format, \
                          __VA_ARGS__)

/* clang-format off */
#define TIMETRACE_CALL_0(kind, stamp, format) \
    TIMETRACE_CALL_(kind, stamp, format, 0, 0, 0, 0, 0, 0, 0, 0, 0)
#define TIMETRACE_CALL_1(kind, stamp, format, a0) \
    TIMETRACE_TAKE_(0, a0) \
    TIMETRACE_CALL_(kind, stamp, format, TIMETRACE_TYPE_(0), \
        TIMETRACE_BITS_(0), 0, 0, 0, 0, 0, 0, 0)
#define TIMETRACE_CALL_2(kind, stamp, format, a0, a1) \
    TIMETRACE_TAKE_(0, a0) TIMETRACE_TAKE_(1, a1) \
    TIMETRACE_CALL_(kind, stamp, format, TIMETRACE_TYPE_(0) | TIMETRACE_TYPE_(1), \
        TIMETRACE_BITS_(0), TIMETRACE_BITS_(1), 0, 0, 0, 0, 0, 0)
#define TIMETRACE_CALL_3(kind, stamp, format, a0, a1, a2) \
    TIMETRACE_TAKE_(0, a0) TIMETRACE_TAKE_(1, a1) TIMETRACE_TAKE_(2, a2) \
    TIMETRACE_CALL_(kind, stamp, format, TIMETRACE_TYPE_(0) | TIMETRACE_TYPE_(1) | TIMETRACE_TYPE_(2), \
        TIMETRACE_BITS_(0), TIMETRACE_BITS_(1), TIMETRACE_BITS_(2), 0, 0, 0, 0, 0)
#define TIMETRACE_CALL_4(kind, stamp, format, a0, a1, a2, a3) \
    TIMETRACE_TAKE_(0, a0) TIMETRACE_TAKE_(1, a1) TIMETRACE_TAKE_(2, a2) TIMETRACE_TAKE_(3, a3) \
    TIMETRACE_CALL_(kind, stamp, format, TIMETRACE_TYPE_(0) | TIMETRACE_TYPE_(1) | TIMETRACE_TYPE_(2) | \
        TIMETRACE_TYPE_(3), \
        TIMETRACE_BITS_(0), TIMETRACE_BITS_(1), TIMETRACE_BITS_(2), TIMETRACE_BITS_(3), 0, 0, 0, 0)
#define TIMETRACE_CALL_5(kind, stamp, format, a0, a1, a2, a3, a4) \
    TIMETRACE_TAKE_(0, a0) TIMETRACE_TAKE_(1, a1) TIMETRACE_TAKE_(2, a2) TIMETRACE_TAKE_(3, a3) \
    TIMETRACE_TAKE_(4, a4) \
    TIMETRACE_CALL_(kind, stamp, format, TIMETRACE_TYPE_(0) | TIMETRACE_TYPE_(1) | TIMETRACE_TYPE_(2) | \
        TIMETRACE_TYPE_(3) | TIMETRACE_TYPE_(4), \
        TIMETRACE_BITS_(0), TIMETRACE_BITS_(1), TIMETRACE_BITS_(2), TIMETRACE_BITS_(3), \
        TIMETRACE_BITS_(4), 0, 0, 0)
#define TIMETRACE_CALL_6(kind, stamp, format, a0, a1, a2, a3, a4, a5) \
    TIMETRACE_TAKE_(0, a0) TIMETRACE_TAKE_(1, a1) TIMETRACE_TAKE_(2, a2) TIMETRACE_TAKE_(3, a3) \
    TIMETRACE_TAKE_(4, a4) TIMETRACE_TAKE_(5, a5) \
    TIMETRACE_CALL_(kind, stamp, format, TIMETRACE_TYPE_(0) | TIMETRACE_TYPE_(1) | TIMETRACE_TYPE_(2) | \
        TIMETRACE_TYPE_(3) | TIMETRACE_TYPE_(4) | TIMETRACE_TYPE_(5), \
        TIMETRACE_BITS_(0), TIMETRACE_BITS_(1), TIMETRACE_BITS_(2), TIMETRACE_BITS_(3), \
        TIMETRACE_BITS_(4), TIMETRACE_BITS_(5), 0, 0)
#define TIMETRACE_CALL_7(kind, stamp, format, a0, a1, a2, a3, a4, a5, a6) \
    TIMETRACE_TAKE_(0, a0) TIMETRACE_TAKE_(1, a1) TIMETRACE_TAKE_(2, a2) TIMETRACE_TAKE_(3, a3) \
    TIMETRACE_TAKE_(4, a4) TIMETRACE_TAKE_(5, a5) TIMETRACE_TAKE_(6, a6) \
    TIMETRACE_CALL_(kind, stamp, format, TIMETRACE_TYPE_(0) | TIMETRACE_TYPE_(1) | TIMETRACE_TYPE_(2) | \
        TIMETRACE_TYPE_(3) | TIMETRACE_TYPE_(4) | TIMETRACE_TYPE_(5) | TIMETRACE_TYPE_(6), \
        TIMETRACE_BITS_(0), TIMETRACE_BITS_(1), TIMETRACE_BITS_(2), TIMETRACE_BITS_(3), \
        TIMETRACE_BITS_(4), TIMETRACE_BITS_(5), TIMETRACE_BITS_(6), 0)
#define TIMETRACE_CALL_8(kind, stamp, format, a0, a1, a2, a3, a4, a5, a6, a7) \
    TIMETRACE_TAKE_(0, a0) TIMETRACE_TAKE_(1, a1) TIMETRACE_TAKE_(2, a2) TIMETRACE_TAKE_(3, a3) \
    TIMETRACE_TAKE_(4, a4) TIMETRACE_TAKE_(5, a5) TIMETRACE_TAKE_(6, a6) TIMETRACE_TAKE_(7, a7) \
    TIMETRACE_CALL_(kind, stamp, format, TIMETRACE_TYPE_(0) | TIMETRACE_TYPE_(1) | TIMETRACE_TYPE_(2) | \
        TIMETRACE_TYPE_(3) | TIMETRACE_TYPE_(4) | TIMETRACE_TYPE_(5) | TIMETRACE_TYPE_(6) | TIMETRACE_TYPE_(7), \
        TIMETRACE_BITS_(0), TIMETRACE_BITS_(1), TIMETRACE_BITS_(2), TIMETRACE_BITS_(3), \
        TIMETRACE_BITS_(4), TIMETRACE_BITS_(5), TIMETRACE_BITS_(6), TIMETRACE_BITS_(7))
#define TIMETRACE_CALL_MANY(...) _Static_assert(0, "an event takes at most 8 arguments")
/* clang-format on */

#define TIMETRACE_WRITE_(kind, stamp, ...) \
    TIMETRACE_JOIN_(TIMETRACE_CALL_, TIMETRACE_COUNT_(__VA_ARGS__))(kind, stamp, __VA_ARGS__)

#endif
