/* A site in C++. Not API.
 *
 * The macros never take their arguments apart, since the preprocessor would split them at a comma between
 * template arguments. The names that they expand to have a prefix, since a program may have macros such as
 * `check`; and calls are qualified, since a Site would bring in the program's own functions. */
#ifndef TIMETRACE_DETAIL_SITE_CXX_H
#define TIMETRACE_DETAIL_SITE_CXX_H

#include "place_cxx.h"

extern "C++" {
namespace TimeTraceDetail {

/* Whether a format is a literal is read from its spelling. The scan halves its range, to keep recursion
 * shallow. */
enum Scan { TIMETRACE_BETWEEN_LITERALS_, TIMETRACE_IN_LITERAL_, TIMETRACE_IN_ESCAPE_, TIMETRACE_NO_LITERAL_ };

TIMETRACE_UNHOOKED_ constexpr Scan scanOne(char next, Scan state) {
    return state == TIMETRACE_BETWEEN_LITERALS_ ? (next == '"'   ? TIMETRACE_IN_LITERAL_
                                                   : next == ' ' ? state
                                                                 : TIMETRACE_NO_LITERAL_)
           : state == TIMETRACE_IN_LITERAL_     ? (next == '"'    ? TIMETRACE_BETWEEN_LITERALS_
                                                   : next == '\\' ? TIMETRACE_IN_ESCAPE_
                                                                  : state)
                                                : TIMETRACE_IN_LITERAL_;
}

TIMETRACE_UNHOOKED_ constexpr Scan scan(const char *text, size_t length, Scan state) {
    return state == TIMETRACE_NO_LITERAL_ || !length ? state
           : length == 1                             ? scanOne(*text, state)
                         : scan(text + length / 2, length - length / 2, scan(text, length / 2, state));
}

template <size_t size> TIMETRACE_UNHOOKED_ constexpr bool timetrace_isQuoted(const char (&text)[size]) {
    return scan(text, size - 1, TIMETRACE_BETWEEN_LITERALS_) == TIMETRACE_BETWEEN_LITERALS_;
}

struct AnyFormat {};
template <bool isQuoted> struct timetrace_Format : AnyFormat {};

/* Never called: they let the compiler check a format, and count as a use of the arguments. A lone format that
 * is not quoted is safe here, whatever it holds. */
int timetrace_check(AnyFormat, const char *format, ...) __attribute__((format(printf, 2, 3)));
int timetrace_check(timetrace_Format<false>, const char *format);

/* Never called either: they only name the types of the arguments. */
template <class... All> TIMETRACE_SMALL_ Shape<All...> *timetrace_shapeOf(const char *, All...) {
    return nullptr;
}

template <class T> TIMETRACE_SMALL_ Shape<IfNumber<T>> *timetrace_shapeOfValue(const char *, T) {
    return nullptr;
}

template <class T, class = IfObject<T>>
TIMETRACE_SMALL_ auto timetrace_shapeOfValue(const char *, const T &object) -> Shape<decltype(+object)> * {
    return nullptr;
}

#define TIMETRACE_LAY_OUT_WORDS_()                   \
    constexpr uint32_t count = Shape<All...>::words; \
    uint32_t words[count > 4 ? count : 4];           \
    Shape<All...>::put(words, arguments...)

template <class... All>
TIMETRACE_SMALL_ uint64_t timetrace_write(Site *site, const char *format, All... arguments) {
    TIMETRACE_LAY_OUT_WORDS_();
    return TIMETRACE_CALL_(site, format, words, count);
}

template <class T, class = IfNumber<T>>
TIMETRACE_SMALL_ void timetrace_writeValue(Site *site, const char *name, T number) {
    ::TimeTraceDetail::timetrace_write(site, name, number);
}

template <class T, class = IfObject<T>>
TIMETRACE_SMALL_ void timetrace_writeValue(Site *site, const char *name, const T &object) {
    ::TimeTraceDetail::timetrace_write(site, name, +object);
}

template <class Result, class... All>
TIMETRACE_SMALL_ Result timetrace_writeWith(Result (*entry)(Site *, const char *, const uint32_t *, uint64_t),
                                            uint64_t number, Site *site, const char *format,
                                            All... arguments) {
    TIMETRACE_LAY_OUT_WORDS_();
    return entry(site, format, count ? words : nullptr, number);
}

template <class... All>
TIMETRACE_SMALL_ TimeTraceDetail_request timetrace_beginRequest(uint64_t id, Site *site, const char *format,
                                                                All... arguments) {
    return {::TimeTraceDetail::timetrace_writeWith(TimeTraceDetail_beginRequestScope_v2, id, site, format,
                                                   arguments...),
            id};
}

template <bool isLiteral, class... All>
TIMETRACE_INLINE_ void timetrace_writeInline(Site *site, const char *format, All... arguments) {
    TIMETRACE_LAY_OUT_WORDS_();
    TimeTraceDetail_recordInline(TimeTraceDetail_control(), site, format, isLiteral, words, count);
}

/* A cast at the site would be a useless one, and warned of, where the number has this type already. */
template <class T, class = IfNumber<T>> TIMETRACE_SMALL_ uint64_t timetrace_number(T number) {
    return static_cast<uint64_t>(number);
}

template <class T, class = IfObject<T>> TIMETRACE_SMALL_ uint64_t timetrace_number(const T &object) {
    return static_cast<uint64_t>(object);
}

#if defined(__cpp_constexpr) && __cpp_constexpr >= 201907L
#define TIMETRACE_DESTRUCTOR_ TIMETRACE_UNHOOKED_ constexpr
#else
#define TIMETRACE_DESTRUCTOR_ TIMETRACE_UNHOOKED_
#endif

struct timetrace_Scope {
    uint64_t head;
    TIMETRACE_DESTRUCTOR_ ~timetrace_Scope() {
        if (TIMETRACE_LIKELY_(head))
            TimeTraceDetail_endScope_v2(head);
    }
};

struct timetrace_RequestScope {
    TimeTraceDetail_request request;
    TIMETRACE_DESTRUCTOR_ ~timetrace_RequestScope() {
        if (TIMETRACE_LIKELY_(request.start))
            TimeTraceDetail_endRequestScope_v2(request.start, request.id);
    }
};

} // namespace TimeTraceDetail
}

#define TIMETRACE_NUMBER_(number) ::TimeTraceDetail::timetrace_number(number)

#define TIMETRACE_IS_FIRST_QUOTED_(first, ...) ::TimeTraceDetail::timetrace_isQuoted(#first)
#define TIMETRACE_IS_LITERAL_(...) TIMETRACE_IS_FIRST_QUOTED_(__VA_ARGS__, ~)

#define TIMETRACE_SHAPED_(shapeOf, kind, ...) \
    TIMETRACE_PLACE_(shapeOf, kind, TIMETRACE_IS_LITERAL_(__VA_ARGS__), __VA_ARGS__), __VA_ARGS__

#define TIMETRACE_HERE_(kind, ...) TIMETRACE_SHAPED_(timetrace_shapeOf, kind, __VA_ARGS__)
#define TIMETRACE_WRITE_(kind, ...) ::TimeTraceDetail::timetrace_write(TIMETRACE_HERE_(kind, __VA_ARGS__))
#define TIMETRACE_WRITE_VALUE_(...)          \
    ::TimeTraceDetail::timetrace_writeValue( \
        TIMETRACE_SHAPED_(timetrace_shapeOfValue, TIMETRACE_VALUE_, __VA_ARGS__))
#define TIMETRACE_WRITE_WITH_(kind, entry, number, ...) \
    ::TimeTraceDetail::timetrace_writeWith(entry, number, TIMETRACE_HERE_(kind, __VA_ARGS__))
#define TIMETRACE_WRITE_INLINE_(...)                                                                    \
    (TIMETRACE_IS_ON_() ? ::TimeTraceDetail::timetrace_writeInline<TIMETRACE_IS_LITERAL_(__VA_ARGS__)>( \
                              TIMETRACE_HERE_(TIMETRACE_POINT_, __VA_ARGS__))                           \
                        : (void)0)

#define TIMETRACE_DECLARE_SCOPE_(name, ...)                                       \
    __attribute__((__unused__)) const ::TimeTraceDetail::timetrace_Scope name = { \
        (TIMETRACE_CHECK_(__VA_ARGS__),                                           \
         TIMETRACE_IS_ON_() ? TIMETRACE_WRITE_(TIMETRACE_SCOPE_KIND_, __VA_ARGS__) : 0)}

#define TIMETRACE_DECLARE_REQUEST_(name, id, ...)                                                      \
    __attribute__((__unused__)) const ::TimeTraceDetail::timetrace_RequestScope name = {               \
        (TIMETRACE_CHECK_(__VA_ARGS__),                                                                \
         TIMETRACE_IS_ON_()                                                                            \
             ? ::TimeTraceDetail::timetrace_beginRequest(                                              \
                   TIMETRACE_NUMBER_(id), TIMETRACE_HERE_(TIMETRACE_REQUEST_SCOPE_KIND_, __VA_ARGS__)) \
             : TimeTraceDetail_request())}

#define TIMETRACE_CHECK_(...)                       \
    (void)(0 && ::TimeTraceDetail::timetrace_check( \
                    ::TimeTraceDetail::timetrace_Format<TIMETRACE_IS_LITERAL_(__VA_ARGS__)>(), __VA_ARGS__))
#define TIMETRACE_CHECK_VALUE_(...) (void)(0 && ::TimeTraceDetail::timetrace_shapeOfValue(__VA_ARGS__))

#endif
