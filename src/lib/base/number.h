/* Numbers to text, whatever the locale. */
#ifndef TT_BASE_NUMBER_H
#define TT_BASE_NUMBER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The room that each tt_put_* needs. They may write past the end that they return, and add no terminator. */
enum { TT_NUMBER_ROOM = 40 };

/* The three digits of each number below 1000, and then how many of them are leading zeros. */
extern __attribute__((visibility("hidden"))) const char tt_triples[1000][4];

static inline char *tt_put_triple(char *to, uint32_t value) {
    memcpy(to, tt_triples[value], 4);
    return to + 3;
}

static inline char *tt_put_small(char *to, uint32_t value) {
    uint32_t digits;
    memcpy(&digits, tt_triples[value], 4);
    uint32_t zeros = digits >> 24;
    digits >>= 8 * zeros;
    memcpy(to, &digits, 4);
    return to + 3 - zeros;
}

char *tt_put_large(char *to, uint64_t value);

static inline char *tt_put_u64(char *to, uint64_t value) {
    if (value < 1000)
        return tt_put_small(to, (uint32_t)value);
    if (value >= 1000000)
        return tt_put_large(to, value);
    uint32_t thousands = (uint32_t)value / 1000;
    return tt_put_triple(tt_put_small(to, thousands), (uint32_t)value - thousands * 1000);
}

static inline char *tt_put_i64(char *to, int64_t value) {
    *to = '-';
    return tt_put_u64(to + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* 1234 as "123.4". */
static inline char *tt_put_tenths(char *to, int64_t tenths) {
    uint64_t size = tenths < 0 ? -(uint64_t)tenths : (uint64_t)tenths;
    *to = '-';
    to = tt_put_u64(to + (tenths < 0), size / 10);
    to[0] = '.';
    to[1] = (char)('0' + size % 10);
    return to + 2;
}

/* The fewest digits that read back as the same value. */
char *tt_put_double(char *to, double value);

/* Three figures and a unit, terminated: "412 µs". Returns `text`. */
const char *tt_duration_text(char text[TT_NUMBER_ROOM], double nanoseconds);

/* snprintf and strtod in the C locale. */
int tt_snprintf(char *text, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));
int tt_vsnprintf(char *text, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
double tt_strtod(const char *text, char **end);

#endif
