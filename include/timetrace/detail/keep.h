/* TimeTraceBench_keep(). Include timetrace/bench.h, not this.
 *
 * To keep work on a variable inside a loop, the variable must be an output of an asm statement, and that
 * compiles only for a variable. C cannot ask whether an expression is one, so the macro looks at its text:
 * a name has no operator, bracket, quote or space in it. */
#ifndef TIMETRACE_DETAIL_KEEP_H
#define TIMETRACE_DETAIL_KEEP_H

#define TIMETRACE_KEEP_VALUE_(...) __asm__ __volatile__("" : : "r,m"(__VA_ARGS__) : "memory")

#define TIMETRACE_HAS_ANY_(text, a, b, c) \
    (__builtin_strchr(text, a) || __builtin_strchr(text, b) || __builtin_strchr(text, c))
#define TIMETRACE_IS_NAME_(text)                                                             \
    (!(TIMETRACE_HAS_ANY_(text, '(', '[', '{') || TIMETRACE_HAS_ANY_(text, '.', ',', '?') || \
       TIMETRACE_HAS_ANY_(text, '+', '-', '*') || TIMETRACE_HAS_ANY_(text, '/', '%', '=') || \
       TIMETRACE_HAS_ANY_(text, '&', '|', '^') || TIMETRACE_HAS_ANY_(text, '~', '!', '<') || \
       TIMETRACE_HAS_ANY_(text, '>', '"', '\'') || __builtin_strchr(text, ' ')))

#if defined(__SSE2__)
#define TIMETRACE_REAL_OPERAND_ "+x"
#elif defined(__aarch64__) && defined(__ARM_FP)
#define TIMETRACE_REAL_OPERAND_ "+w"
#else
#define TIMETRACE_REAL_OPERAND_ "+m"
#endif

/* Without optimisation no work leaves a loop. */
#if !defined(__OPTIMIZE__) || (defined(__cplusplus) && __cplusplus < 201103L)
#define TIMETRACE_BENCH_KEEP_(...) TIMETRACE_KEEP_VALUE_(__VA_ARGS__)

#elif defined(__cplusplus)
extern "C++" {
#include <type_traits>

template <class T> struct TimeTraceDetailKept {
    enum {
        is_real = std::is_same<T, float>::value || std::is_same<T, double>::value,
        is_word = (std::is_integral<T>::value || std::is_pointer<T>::value || std::is_enum<T>::value) &&
                  std::is_same<T, typename std::remove_cv<T>::type>::value
    };
    typedef std::integral_constant<int, is_real ? 2 : is_word> Place;

    __attribute__((always_inline)) static void change(T &object, std::integral_constant<int, 0>) {
        __asm__ __volatile__("" : : "r"(__builtin_addressof(object)) : "memory");
    }
    template <class Word>
    __attribute__((always_inline)) static void change(Word &word, std::integral_constant<int, 1>) {
        __asm__ __volatile__("" : "+r"(word));
    }
    template <class Real>
    __attribute__((always_inline)) static void change(Real &real, std::integral_constant<int, 2>) {
        __asm__ __volatile__("" : TIMETRACE_REAL_OPERAND_(real));
    }
};

template <class T,
          class = typename std::enable_if<!std::is_const<T>::value && std::is_object<T>::value>::type>
TIMETRACE_INLINE_ void TimeTraceDetail_change(std::true_type, T &variable) {
    TimeTraceDetailKept<T>::change(variable, typename TimeTraceDetailKept<T>::Place());
}

template <class T> TIMETRACE_INLINE_ void TimeTraceDetail_change(bool, const T &) {}
TIMETRACE_INLINE_ void TimeTraceDetail_change(bool, const volatile void *) {
} /* an array of variable length */
}

#define TIMETRACE_BENCH_KEEP_(...)                                                                \
    do {                                                                                          \
        typedef std::integral_constant<bool, TIMETRACE_IS_NAME_(#__VA_ARGS__)> timetrace_is_name; \
        if (timetrace_is_name::value)                                                             \
            TimeTraceDetail_change(timetrace_is_name(), (__VA_ARGS__));                           \
        TIMETRACE_KEEP_VALUE_(__VA_ARGS__);                                                       \
    } while (0)

#else
/* The expression if the condition holds, else a stand-in that any asm statement takes. */
#define TIMETRACE_KEPT_IF_(condition, ...) __builtin_choose_expr(condition, (__VA_ARGS__), timetrace_stand_in)

/* Passing through a comma changes the type of a const or volatile variable, an array and a function. The
 * expression stays out of the enums, where clang would refuse a compound literal in it. Type classes 1 to 5
 * are integers and pointers, and 8 is floating point. */
#define TIMETRACE_BENCH_KEEP_(...)                                                                        \
    __extension__({                                                                                       \
        double timetrace_stand_in = 0;                                                                    \
        enum { timetrace_is_name = TIMETRACE_IS_NAME_(#__VA_ARGS__) };                                    \
        typedef __typeof__(TIMETRACE_KEPT_IF_(timetrace_is_name, __VA_ARGS__)) timetrace_declared;        \
        typedef __typeof__((void)0, TIMETRACE_KEPT_IF_(timetrace_is_name, __VA_ARGS__)) timetrace_read;   \
        typedef __typeof__(__builtin_choose_expr(                                                         \
            __builtin_constant_p(TIMETRACE_KEPT_IF_(timetrace_is_name, __VA_ARGS__)), 0,                  \
            0.0)) timetrace_int_if_constant;                                                              \
        enum {                                                                                            \
            timetrace_is_variable = timetrace_is_name &&                                                  \
                                    !__builtin_types_compatible_p(timetrace_int_if_constant, int) &&      \
                                    __builtin_types_compatible_p(timetrace_declared *, timetrace_read *), \
            timetrace_class = timetrace_is_variable && sizeof(timetrace_read) <= 8                        \
                                  ? __builtin_classify_type(*(timetrace_read *)0)                         \
                                  : 0,                                                                    \
            timetrace_is_word = timetrace_class >= 1 && timetrace_class <= 5,                             \
            timetrace_is_real = timetrace_class == 8,                                                     \
            timetrace_is_object = timetrace_is_variable && !timetrace_is_word && !timetrace_is_real       \
        };                                                                                                \
        if (timetrace_is_word)                                                                            \
            __asm__ __volatile__("" : "+r"(TIMETRACE_KEPT_IF_(timetrace_is_word, __VA_ARGS__)));          \
        if (timetrace_is_real)                                                                            \
            __asm__ __volatile__(                                                                         \
                ""                                                                                        \
                : TIMETRACE_REAL_OPERAND_(TIMETRACE_KEPT_IF_(timetrace_is_real, __VA_ARGS__)));           \
        if (timetrace_is_object)                                                                          \
            __asm__ __volatile__(""                                                                       \
                                 :                                                                        \
                                 : "r"(&TIMETRACE_KEPT_IF_(timetrace_is_object, __VA_ARGS__))             \
                                 : "memory");                                                             \
        TIMETRACE_KEEP_VALUE_(__VA_ARGS__);                                                               \
    })
#endif

#endif
