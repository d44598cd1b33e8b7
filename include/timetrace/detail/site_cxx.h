/* A site in C++. Not API.
 *
 * Its static variable is inside a lambda, since a statement expression cannot stand at namespace scope, and
 * neither a constexpr function nor nvcc allows a static variable in one. The macros never take their
 * arguments apart, since the preprocessor would split them at a comma between template arguments. */
#ifndef TIMETRACE_DETAIL_SITE_CXX_H
#define TIMETRACE_DETAIL_SITE_CXX_H

#include "arguments_cxx.h"

extern "C++" {
namespace TimeTraceDetail {

typedef TimeTraceDetail_typedSite Site;

/* Whether a format is a literal is read from its spelling. The scan halves its range, to keep recursion
 * shallow. */
enum Scan { BETWEEN_LITERALS, IN_LITERAL, IN_ESCAPE, NO_LITERAL };

TIMETRACE_UNHOOKED_ constexpr Scan scanOne(char next, Scan state) {
    return state == BETWEEN_LITERALS ? (next == '"'   ? IN_LITERAL
                                        : next == ' ' ? state
                                                      : NO_LITERAL)
           : state == IN_LITERAL     ? (next == '"'    ? BETWEEN_LITERALS
                                        : next == '\\' ? IN_ESCAPE
                                                       : state)
                                     : IN_LITERAL;
}

TIMETRACE_UNHOOKED_ constexpr Scan scan(const char *text, size_t length, Scan state) {
    return state == NO_LITERAL || !length ? state
           : length == 1                  ? scanOne(*text, state)
                         : scan(text + length / 2, length - length / 2, scan(text, length / 2, state));
}

TIMETRACE_UNHOOKED_ constexpr bool isSame(const char *a, const char *b) {
    return *a == *b && (!*a || isSame(a + 1, b + 1));
}

enum Spelling { SOME_POINTER, QUOTED, FUNCTION_NAME };

template <size_t size> TIMETRACE_UNHOOKED_ constexpr Spelling spellingOf(const char (&text)[size]) {
    return scan(text, size - 1, BETWEEN_LITERALS) == BETWEEN_LITERALS ? QUOTED
           : isSame(text, "__func__") || isSame(text, "__FUNCTION__") || isSame(text, "__PRETTY_FUNCTION__")
               ? FUNCTION_NAME
               : SOME_POINTER;
}

struct AnyFormat {};
template <bool isQuoted> struct Format : AnyFormat {};

/* Never called: they let the compiler check a format, and count as a use of the arguments. A lone format that
 * is not quoted is safe here, whatever it holds. */
int check(AnyFormat, const char *format, ...) __attribute__((format(printf, 2, 3)));
int check(Format<false>, const char *format);

/* Never called either: they only name the types of the arguments. */
template <class... All> TIMETRACE_SMALL_ Shape<All...> *shapeOf(const char *, All...) {
    return nullptr;
}

template <class T> TIMETRACE_SMALL_ Shape<IfNumber<T>> *shapeOfValue(const char *, T) {
    return nullptr;
}

template <class T, class = IfObject<T>>
TIMETRACE_SMALL_ auto shapeOfValue(const char *, const T &object) -> Shape<decltype(+object)> * {
    return nullptr;
}

/* Fills `words`, and returns the site. */
template <class... All> TIMETRACE_SMALL_ Site *prepare(Site *site, uint32_t *words, All... arguments) {
    Shape<All...>::put(words, arguments...);
#ifndef __cpp_generic_lambdas
    if (!TIMETRACE_LIKELY_(!sizeof...(All) || __atomic_load_n(&site->types, __ATOMIC_RELAXED)))
        __atomic_store_n(&site->types, Shape<All...>::types, __ATOMIC_RELAXED);
#endif
    return site;
}

#define TIMETRACE_LAY_OUT_WORDS_()                   \
    constexpr uint32_t count = Shape<All...>::words; \
    uint32_t words[count > 4 ? count : 4];           \
    site = prepare(site, words, arguments...)

template <class... All> TIMETRACE_SMALL_ uint64_t write(Site *site, const char *format, All... arguments) {
    TIMETRACE_LAY_OUT_WORDS_();
    return TIMETRACE_CALL_(site, format, words, count);
}

template <class T, class = IfNumber<T>>
TIMETRACE_SMALL_ void writeValue(Site *site, const char *name, T number) {
    write(site, name, number);
}

template <class T, class = IfObject<T>>
TIMETRACE_SMALL_ void writeValue(Site *site, const char *name, const T &object) {
    write(site, name, +object);
}

template <class Result, class... All>
TIMETRACE_SMALL_ Result writeWith(Result (*entry)(Site *, const char *, const uint32_t *, uint64_t),
                                  uint64_t number, Site *site, const char *format, All... arguments) {
    TIMETRACE_LAY_OUT_WORDS_();
    return entry(site, format, count ? words : nullptr, number);
}

template <class... All>
TIMETRACE_SMALL_ TimeTraceDetail_request beginRequest(uint64_t id, Site *site, const char *format,
                                                      All... arguments) {
    return {writeWith(TimeTraceDetail_beginRequestScope_v2, id, site, format, arguments...), id};
}

template <bool isLiteral, class... All>
TIMETRACE_INLINE_ void writeInline(Site *site, const char *format, All... arguments) {
    TIMETRACE_LAY_OUT_WORDS_();
    TimeTraceDetail_recordInline(TimeTraceDetail_control(), site, format, isLiteral, words, count);
}

#if defined(__cpp_constexpr) && __cpp_constexpr >= 201907L
#define TIMETRACE_DESTRUCTOR_ TIMETRACE_UNHOOKED_ constexpr
#else
#define TIMETRACE_DESTRUCTOR_ TIMETRACE_UNHOOKED_
#endif

struct Scope {
    uint64_t head;
    TIMETRACE_DESTRUCTOR_ ~Scope() {
        if (TIMETRACE_LIKELY_(head))
            TimeTraceDetail_endScope_v2(head);
    }
};

struct RequestScope {
    TimeTraceDetail_request request;
    TIMETRACE_DESTRUCTOR_ ~RequestScope() {
        if (TIMETRACE_LIKELY_(request.start))
            TimeTraceDetail_endRequestScope_v2(request.start, request.id);
    }
};

} // namespace TimeTraceDetail
}

#define TIMETRACE_SPELL_FIRST_(first, ...) ::TimeTraceDetail::spellingOf(#first)
#define TIMETRACE_SPELLING_(...) TIMETRACE_SPELL_FIRST_(__VA_ARGS__, ~)
#define TIMETRACE_IS_LITERAL_(...) (TIMETRACE_SPELLING_(__VA_ARGS__) != ::TimeTraceDetail::SOME_POINTER)

#define TIMETRACE_STATIC_SITE_(kind, isLiteral, types)                                                \
    {                                                                                                 \
        constexpr bool timetrace_is_literal = isLiteral;                                              \
        static ::TimeTraceDetail::Site timetrace_site = {TIMETRACE_SITE_(kind, timetrace_is_literal), \
                                                         types};                                      \
        return &timetrace_site;                                                                       \
    }

/* Without generic lambdas, prepare() gives the site its types at run time. */
#ifdef __cpp_generic_lambdas
#define TIMETRACE_SHAPED_(shapeOf, kind, ...)                             \
    [](auto *timetrace_shape) TIMETRACE_UNHOOKED_ TIMETRACE_STATIC_SITE_( \
        kind, TIMETRACE_IS_LITERAL_(__VA_ARGS__),                         \
        ::std::remove_pointer<decltype(timetrace_shape)>::type::types)(   \
        true ? nullptr : ::TimeTraceDetail::shapeOf(__VA_ARGS__)),        \
        __VA_ARGS__
#else
#define TIMETRACE_SHAPED_(shapeOf, kind, ...)                                                       \
    []() TIMETRACE_UNHOOKED_ TIMETRACE_STATIC_SITE_(kind, TIMETRACE_IS_LITERAL_(__VA_ARGS__), 0)(), \
        __VA_ARGS__
#endif

#define TIMETRACE_HERE_(kind, ...) TIMETRACE_SHAPED_(shapeOf, kind, __VA_ARGS__)
#define TIMETRACE_WRITE_(kind, ...) ::TimeTraceDetail::write(TIMETRACE_HERE_(kind, __VA_ARGS__))
#define TIMETRACE_WRITE_VALUE_(...) \
    ::TimeTraceDetail::writeValue(TIMETRACE_SHAPED_(shapeOfValue, TIMETRACE_VALUE_, __VA_ARGS__))
#define TIMETRACE_WRITE_WITH_(kind, entry, number, ...) \
    ::TimeTraceDetail::writeWith(entry, number, TIMETRACE_HERE_(kind, __VA_ARGS__))
#define TIMETRACE_WRITE_INLINE_(...)                                                          \
    (TIMETRACE_IS_ON_() ? ::TimeTraceDetail::writeInline<TIMETRACE_IS_LITERAL_(__VA_ARGS__)>( \
                              TIMETRACE_HERE_(TIMETRACE_POINT_, __VA_ARGS__))                 \
                        : (void)0)

#define TIMETRACE_DECLARE_SCOPE_(name, ...)                         \
    __attribute__((unused)) const ::TimeTraceDetail::Scope name = { \
        (TIMETRACE_CHECK_(__VA_ARGS__),                             \
         TIMETRACE_IS_ON_() ? TIMETRACE_WRITE_(TIMETRACE_SCOPE_KIND_, __VA_ARGS__) : 0)}

#define TIMETRACE_DECLARE_REQUEST_(name, id, ...)                                                           \
    __attribute__((unused)) const ::TimeTraceDetail::RequestScope name = {                                  \
        (TIMETRACE_CHECK_(__VA_ARGS__),                                                                     \
         TIMETRACE_IS_ON_()                                                                                 \
             ? ::TimeTraceDetail::beginRequest(static_cast<uint64_t>(id),                                   \
                                               TIMETRACE_HERE_(TIMETRACE_REQUEST_SCOPE_KIND_, __VA_ARGS__)) \
             : TimeTraceDetail_request())}

#define TIMETRACE_CHECK_(...)                                                                              \
    (void)(0 &&                                                                                            \
           ::TimeTraceDetail::check(                                                                       \
               ::TimeTraceDetail::Format<TIMETRACE_SPELLING_(__VA_ARGS__) == ::TimeTraceDetail::QUOTED>(), \
               __VA_ARGS__))
#define TIMETRACE_CHECK_VALUE_(...) (void)(0 && ::TimeTraceDetail::shapeOfValue(__VA_ARGS__))

#endif
