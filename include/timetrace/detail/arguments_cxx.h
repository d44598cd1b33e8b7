/* Turns a C++ caller's arguments into types and words. Not API. */
#ifndef TIMETRACE_DETAIL_ARGUMENTS_CXX_H
#define TIMETRACE_DETAIL_ARGUMENTS_CXX_H

#include "calls.h"

/* People include C libraries' headers inside extern "C". */
extern "C++" {
#include <type_traits>

namespace TimeTraceDetail {

template <class T, bool = std::is_enum<T>::value> struct Argument {
    static_assert(std::is_arithmetic<T>::value,
                  "an event's argument must be a number, a pointer or a C string");
    /* An integer of more than 64 bits keeps its magnitude as a double. */
    static constexpr bool isReal = std::is_floating_point<T>::value || sizeof(T) > 8;
    static constexpr bool isUnsigned = std::is_unsigned<T>::value && sizeof(T) >= 4;
    static constexpr uint32_t type = isReal          ? TIMETRACE_DOUBLE_
                                     : sizeof(T) > 4 ? (isUnsigned ? TIMETRACE_UINT64_ : TIMETRACE_INT64_)
                                                     : (isUnsigned ? TIMETRACE_UINT32_ : TIMETRACE_INT32_);
    typedef typename std::conditional<(sizeof(T) > 4), uint64_t, uint32_t>::type Integer;
    typedef typename std::conditional<isReal, double, Integer>::type Stored;
    TIMETRACE_UNHOOKED_ static Stored stored(T value) {
        return static_cast<Stored>(value);
    }
};

template <class T> struct Argument<T, true> : Argument<typename std::underlying_type<T>::type> {
    typedef Argument<typename std::underlying_type<T>::type> Number;
    TIMETRACE_UNHOOKED_ static typename Number::Stored stored(T value) {
        return static_cast<typename Number::Stored>(value);
    }
};

template <class T> struct Argument<T *, false> {
    typedef typename std::remove_cv<T>::type Target;
    static constexpr uint32_t type = std::is_same<Target, char>::value ||
                                             std::is_same<Target, signed char>::value ||
                                             std::is_same<Target, unsigned char>::value
                                         ? TIMETRACE_CHARS_
                                         : TIMETRACE_POINTER_;
    typedef uint64_t Stored;
    TIMETRACE_UNHOOKED_ static Stored stored(T *value) {
        return reinterpret_cast<uintptr_t>(value);
    }
};

template <> struct Argument<decltype(nullptr), false> : Argument<void *> {};

template <class... None> struct Shape {
    static constexpr uint32_t types = 0, words = 0;
    TIMETRACE_UNHOOKED_ static void put(uint32_t *) {}
};

template <class First, class... Rest> struct Shape<First, Rest...> {
    static_assert(sizeof...(Rest) < 8, "an event takes at most 8 arguments");
    typedef typename Argument<First>::Stored Stored;
    static constexpr uint32_t types = Argument<First>::type | Shape<Rest...>::types << 4;
    static constexpr uint32_t words = sizeof(Stored) / 4 + Shape<Rest...>::words;
    TIMETRACE_UNHOOKED_ static void put(uint32_t *to, First first, Rest... rest) {
        Stored value = Argument<First>::stored(first);
        __builtin_memcpy(to, &value, sizeof value);
        Shape<Rest...>::put(to + sizeof value / 4, rest...);
    }
};

/* TimeTrace_value takes a number as it is, and an object such as an atomic by reference, for its conversion.
 */
template <class T> using IfNumber = typename std::enable_if<!std::is_class<T>::value, T>::type;
template <class T> using IfObject = typename std::enable_if<std::is_class<T>::value, T>::type;

} // namespace TimeTraceDetail
}

#endif
