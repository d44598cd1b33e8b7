/* What the macros of <timetrace.h> expand to. Not API. */
#ifndef TIMETRACE_DETAIL_MACROS_H
#define TIMETRACE_DETAIL_MACROS_H

#ifdef __cplusplus
#include "site_cxx.h"
#else
#include "site_c.h"
#endif

#if defined(TIMETRACE_DISABLE) || defined(TIMETRACE_NO_LIBRARY)

#define TIMETRACE_USE_(number) (void)(0 && TIMETRACE_NUMBER_(number) + 1)
#define TIMETRACE_RECORD_(...) TIMETRACE_CHECK_(__VA_ARGS__)
#define TIMETRACE_SPAN_(...) TIMETRACE_CHECK_(__VA_ARGS__)
#define TIMETRACE_SCOPE_(...) TIMETRACE_CHECK_(__VA_ARGS__)
#define TIMETRACE_SAMPLE_(name, ...) TIMETRACE_CHECK_VALUE_(name, __VA_ARGS__)
#define TIMETRACE_EVENT_WITH_(kind, entry, number, ...) \
    (TIMETRACE_USE_(number), TIMETRACE_CHECK_(__VA_ARGS__))
#define TIMETRACE_REQUEST_SCOPE_(id, ...) (TIMETRACE_USE_(id), TIMETRACE_CHECK_(__VA_ARGS__))
#define TIMETRACE_MARK_(entry) ((void)0)
#define TIMETRACE_MARK_WITH_(entry, number) (TIMETRACE_USE_(number))

#else

#define TIMETRACE_IF_ON_(...) (TIMETRACE_IS_ON_() ? ((__VA_ARGS__), (void)0) : (void)0)
#define TIMETRACE_EVENT_(kind, ...) \
    (TIMETRACE_CHECK_(__VA_ARGS__), TIMETRACE_IF_ON_(TIMETRACE_WRITE_(kind, __VA_ARGS__)))

#ifdef TIMETRACE_INLINE
#define TIMETRACE_RECORD_(...) (TIMETRACE_CHECK_(__VA_ARGS__), TIMETRACE_WRITE_INLINE_(__VA_ARGS__))
#else
#define TIMETRACE_RECORD_(...) TIMETRACE_EVENT_(TIMETRACE_POINT_, __VA_ARGS__)
#endif

#define TIMETRACE_SPAN_(...) TIMETRACE_EVENT_(TIMETRACE_BEGIN_, __VA_ARGS__)
#define TIMETRACE_SCOPE_(...) \
    TIMETRACE_DECLARE_SCOPE_(TIMETRACE_JOIN_(timetrace_scope, __COUNTER__), __VA_ARGS__)
#define TIMETRACE_SAMPLE_(name, ...) \
    (TIMETRACE_CHECK_VALUE_(name, __VA_ARGS__), TIMETRACE_IF_ON_(TIMETRACE_WRITE_VALUE_(name, __VA_ARGS__)))
#define TIMETRACE_EVENT_WITH_(kind, entry, number, ...) \
    (TIMETRACE_CHECK_(__VA_ARGS__),                     \
     TIMETRACE_IF_ON_(TIMETRACE_WRITE_WITH_(kind, entry, TIMETRACE_NUMBER_(number), __VA_ARGS__)))
#define TIMETRACE_REQUEST_SCOPE_(id, ...) \
    TIMETRACE_DECLARE_REQUEST_(TIMETRACE_JOIN_(timetrace_scope, __COUNTER__), id, __VA_ARGS__)
#define TIMETRACE_MARK_(entry) TIMETRACE_IF_ON_(entry())
#define TIMETRACE_MARK_WITH_(entry, number) TIMETRACE_IF_ON_(entry(TIMETRACE_NUMBER_(number)))

#endif
#endif
