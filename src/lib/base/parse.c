#include "base/parse.h"

#include <string.h>

#include "base/array.h"
#include "base/number.h"

struct unit {
    const char *name;
    double factor;
};

static const char *skip_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* tolower() follows the locale, and Turkish has another idea of I. */
static int lower(int character) {
    return character >= 'A' && character <= 'Z' ? character + 'a' - 'A' : character;
}

bool tt_parse_is_word(const char *text, const char *word) {
    for (text = skip_space(text); *word; text++, word++)
        if (lower(*text) != lower(*word))
            return false;
    return !*skip_space(text);
}

bool tt_parse_u64(const char *text, uint64_t *value) {
    static const char digits[] = "0123456789abcdef";
    text = skip_space(text);
    size_t base = text[0] == '0' && lower(text[1]) == 'x' ? 16 : 10;
    const char *first = text += base == 16 ? 2 : 0;
    uint64_t total = 0;
    for (const char *digit; (digit = memchr(digits, lower(*text), base)); text++)
        if (__builtin_mul_overflow(total, base, &total) ||
            __builtin_add_overflow(total, digit - digits, &total))
            return false;
    if (text == first || *skip_space(text))
        return false;
    *value = total;
    return true;
}

/* Returns what follows the number, or NULL. strtod alone would take hex, "inf" and "nan" too. */
static const char *read_decimal(const char *text, double *value) {
    char *end;
    text = skip_space(text);
    *value = tt_strtod(text, &end);
    bool is_decimal = end > text && (size_t)(end - text) <= strspn(text, "+-0123456789.eE");
    return is_decimal && __builtin_isfinite(*value) ? end : NULL;
}

bool tt_parse_double(const char *text, double *value) {
    const char *rest = read_decimal(text, value);
    return rest && !*skip_space(rest);
}

static bool read_quantity(const char *text, const struct unit *units, size_t unit_count, double *value) {
    const char *rest = read_decimal(text, value);
    for (size_t i = 0; rest && i < unit_count; i++) {
        if (tt_parse_is_word(rest, units[i].name)) {
            *value *= units[i].factor;
            return __builtin_isfinite(*value);
        }
    }
    return false;
}

bool tt_parse_size(const char *text, uint64_t *bytes) {
    static const struct unit units[] = {{"", 1},         {"b", 1},       {"k", 0x1p10},  {"kb", 0x1p10},
                                        {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20}, {"mib", 0x1p20},
                                        {"g", 0x1p30},   {"gb", 0x1p30}, {"gib", 0x1p30}};
    double value;
    if (!read_quantity(text, units, TT_COUNT(units), &value) || value < 0 || value >= 0x1p63)
        return false;
    *bytes = (uint64_t)value;
    return true;
}

/* Returns what follows the unit, or NULL. */
static const char *read_time_unit(const char *text, double *nanoseconds) {
    /* "ms" and "min" come before "m". The micro sign and the Greek mu look alike. */
    static const struct unit units[] = {{"ns", 1},     {"us", 1e3},   {"\u00b5s", 1e3}, {"\u03bcs", 1e3},
                                        {"ms", 1e6},   {"s", 1e9},    {"min", 60e9},    {"m", 60e9},
                                        {"h", 3600e9}, {"d", 86400e9}};
    text = skip_space(text);
    for (const struct unit *unit = units; unit < units + TT_COUNT(units); unit++) {
        size_t length = 0;
        while (unit->name[length] && lower(text[length]) == unit->name[length])
            length++;
        if (!unit->name[length]) {
            *nanoseconds = unit->factor;
            return skip_space(text + length);
        }
    }
    return NULL;
}

bool tt_parse_duration(const char *text, double *nanoseconds) {
    if (tt_parse_double(text, nanoseconds))
        return *nanoseconds == 0;
    double total = 0, count, unit, last_unit = __builtin_inf();
    bool is_negative = *skip_space(text) == '-';
    do {
        text = read_decimal(text, &count);
        text = text ? read_time_unit(text, &unit) : NULL;
        if (!text || unit >= last_unit || *text == '-' || *text == '+')
            return false;
        total += __builtin_fabs(count) * unit;
        last_unit = unit;
    } while (*text);
    *nanoseconds = is_negative ? -total : total;
    return __builtin_isfinite(total);
}

bool tt_parse_switch(const char *text, bool *on) {
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < TT_COUNT(words); i++) {
        if (tt_parse_is_word(text, words[i])) {
            *on = i % 2;
            return true;
        }
    }
    return false;
}
