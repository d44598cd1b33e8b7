#include "base/number.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "timetrace supports little-endian CPUs only");

#define TRIPLE(a, b, c) {'0' + (a), '0' + (b), '0' + (c), (a) ? 0 : (b) ? 1 : 2},
/* clang-format off */
#define TEN(a, b) TRIPLE(a, b, 0) TRIPLE(a, b, 1) TRIPLE(a, b, 2) TRIPLE(a, b, 3) TRIPLE(a, b, 4) \
                  TRIPLE(a, b, 5) TRIPLE(a, b, 6) TRIPLE(a, b, 7) TRIPLE(a, b, 8) TRIPLE(a, b, 9)
#define HUNDRED(a) TEN(a, 0) TEN(a, 1) TEN(a, 2) TEN(a, 3) TEN(a, 4) \
                   TEN(a, 5) TEN(a, 6) TEN(a, 7) TEN(a, 8) TEN(a, 9)
const char tt_triples[1000][4] = {HUNDRED(0) HUNDRED(1) HUNDRED(2) HUNDRED(3) HUNDRED(4)
                                  HUNDRED(5) HUNDRED(6) HUNDRED(7) HUNDRED(8) HUNDRED(9)};
/* clang-format on */

char *tt_put_large(char *to, uint64_t value) {
    uint64_t millions = value / 1000000;
    uint32_t rest = (uint32_t)(value - millions * 1000000);
    return tt_put_triple(tt_put_triple(tt_put_u64(to, millions), rest / 1000), rest % 1000);
}

char *tt_put_double(char *to, double value) {
    for (int figures = 15;; figures++) {
        int length = tt_snprintf(to, TT_NUMBER_ROOM, "%.*g", figures, value);
        if (figures == 17 || tt_strtod(to, NULL) == value)
            return to + length;
    }
}

const char *tt_duration_text(char text[TT_NUMBER_ROOM], double nanoseconds) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    double size = nanoseconds < 0 ? -nanoseconds : nanoseconds;
    int unit = 0;
    for (; unit < 3 && size >= 999.5; unit++)
        size /= 1000;
    int decimals = size >= 99.95 || size == 0 ? 0 : size >= 9.995 || unit == 0 ? 1 : 2;
    tt_snprintf(text, TT_NUMBER_ROOM, "%s%.*f %s", nanoseconds < 0 ? "-" : "", decimals, size, units[unit]);
    return text;
}

/* glibc and musl both hand out a built-in object for "C", so this neither allocates nor fails. */
static locale_t use_c_locale(void) {
    static locale_t cached;
    locale_t locale = __atomic_load_n(&cached, __ATOMIC_ACQUIRE);
    if (!locale) {
        locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
        __atomic_store_n(&cached, locale, __ATOMIC_RELEASE);
    }
    return uselocale(locale);
}

int tt_vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
    locale_t previous = use_c_locale();
    int length = vsnprintf(text, size, format, arguments);
    uselocale(previous);
    return length;
}

int tt_snprintf(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = tt_vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return length;
}

double tt_strtod(const char *text, char **end) {
    locale_t previous = use_c_locale();
    double value = strtod(text, end);
    uselocale(previous);
    return value;
}
