/* Gives each place in a C++ program its own static site. Not API.
 *
 * The site is a member of a template, whose arguments spell the place out. A static variable would need a
 * statement expression, which cannot stand at namespace scope or in a constexpr function; or a lambda, which
 * renumbers the program's own, so that the linker mixes them up with those of an object built without it. */
#ifndef TIMETRACE_DETAIL_PLACE_CXX_H
#define TIMETRACE_DETAIL_PLACE_CXX_H

#include "arguments_cxx.h"

#define TIMETRACE_HIDDEN_ __attribute__((__visibility__("hidden")))

extern "C++" {
namespace TimeTraceDetail {

typedef TimeTraceDetail_typedSite Site;

/* A template takes no string before C++20, so a file's name comes as 64 words. A trace keeps as much of its
 * end. */
TIMETRACE_UNHOOKED_ constexpr uint64_t packChars(const char *text, size_t count) {
    return count ? static_cast<unsigned char>(*text) | packChars(text + 1, count - 1) << 8 : 0;
}

template <size_t size>
TIMETRACE_UNHOOKED_ constexpr uint64_t timetrace_word(const char (&text)[size], size_t at) {
    return at >= size ? 0
                      : packChars(text + (size > 513 ? size - 513 : 0) + at, size - at < 8 ? size - at : 8);
}

struct EightChars {
    char chars[8];
};

#define TIMETRACE_CHAR_(index) static_cast<char>(word >> 8 * (index)),
TIMETRACE_UNHOOKED_ constexpr EightChars unpackChars(uint64_t word) {
    return {{TIMETRACE_EIGHT_(TIMETRACE_CHAR_)}};
}

template <uint64_t... words> struct TIMETRACE_HIDDEN_ FileName {
    static const EightChars text[sizeof...(words) + 1];
};

template <uint64_t... words>
const EightChars FileName<words...>::text[sizeof...(words) + 1] = {unpackChars(words)..., {{0}}};

/* Drops the empty words at the end. */
template <class Name, uint64_t... rest> struct TIMETRACE_HIDDEN_ Trimmed { typedef Name Type; };

template <uint64_t... words, uint64_t next, uint64_t... rest>
struct TIMETRACE_HIDDEN_ Trimmed<FileName<words...>, next, rest...>
    : std::conditional<next != 0, Trimmed<FileName<words..., next>, rest...>,
                       Trimmed<FileName<words...>>>::type {};

template <uint64_t... words> using timetrace_file = typename Trimmed<FileName<>, words...>::Type;

/* Tells apart the formats that a macro puts on one line. It halves its range, to keep recursion shallow. */
TIMETRACE_UNHOOKED_ constexpr uint64_t joinHashes(uint64_t first, uint64_t second) {
    return ((first ^ first >> 29) * 0x9e3779b97f4a7c15u + (second ^ second >> 32)) * 0xbf58476d1ce4e5b9u + 1;
}

TIMETRACE_UNHOOKED_ constexpr uint64_t timetrace_hash(const char *text, size_t size) {
    return size <= 8
               ? packChars(text, size)
               : joinHashes(timetrace_hash(text, size / 2), timetrace_hash(text + size / 2, size - size / 2));
}

template <class File, uint32_t line, uint16_t kind, bool isLiteral, uint64_t format, uint32_t types>
struct TIMETRACE_HIDDEN_ Place {
    static Site site;
};

template <class File, uint32_t line, uint16_t kind, bool isLiteral, uint64_t format, uint32_t types>
Site Place<File, line, kind, isLiteral, format, types>::site = {
    {{nullptr, 0, 0}, nullptr, File::text[0].chars, line, kind, isLiteral, 0}, types};

template <class File, uint32_t line, uint16_t kind, bool isLiteral, uint64_t format, class Arguments>
TIMETRACE_SMALL_ Site *timetrace_site(Arguments *) {
    return &Place<File, line, kind, isLiteral, format, Arguments::types>::site;
}

} // namespace TimeTraceDetail
}

/* clang-format off */
#define TIMETRACE_FILE_WORD_(at) ::TimeTraceDetail::timetrace_word(__FILE__, at)
#define TIMETRACE_FILE_ROW_(at) \
    TIMETRACE_FILE_WORD_(at), TIMETRACE_FILE_WORD_((at) + 8), TIMETRACE_FILE_WORD_((at) + 16), \
    TIMETRACE_FILE_WORD_((at) + 24), TIMETRACE_FILE_WORD_((at) + 32), TIMETRACE_FILE_WORD_((at) + 40), \
    TIMETRACE_FILE_WORD_((at) + 48), TIMETRACE_FILE_WORD_((at) + 56)
#define TIMETRACE_FILE_ \
    ::TimeTraceDetail::timetrace_file< \
        TIMETRACE_FILE_ROW_(0), TIMETRACE_FILE_ROW_(64), TIMETRACE_FILE_ROW_(128), TIMETRACE_FILE_ROW_(192), \
        TIMETRACE_FILE_ROW_(256), TIMETRACE_FILE_ROW_(320), TIMETRACE_FILE_ROW_(384), TIMETRACE_FILE_ROW_(448)>
/* clang-format on */

#define TIMETRACE_HASH_FIRST_(first, ...) ::TimeTraceDetail::timetrace_hash(#first, sizeof #first)

/* The site here, for a format and its arguments. `shapeOf` names a function that gives their Shape. */
#define TIMETRACE_PLACE_(shapeOf, kind, isLiteral, ...)                            \
    (::TimeTraceDetail::timetrace_site<TIMETRACE_FILE_, __LINE__, kind, isLiteral, \
                                       TIMETRACE_HASH_FIRST_(__VA_ARGS__, ~)>(     \
        true ? nullptr : ::TimeTraceDetail::shapeOf(__VA_ARGS__)))

#endif
