#include "format/verbatim.h"

#include "base/number.h"

static unsigned digit_value(const char *text, const char *end) {
    if (text >= end)
        return 99;
    unsigned letter = (unsigned)(*text | 0x20) - 'a';
    return *text >= '0' && *text <= '9' ? (unsigned)*text - '0' : letter < 26 ? 10 + letter : 99;
}

static const char *read_number(const char *text, const char *end, bool negative, struct tt_argument *number) {
    bool is_hex =
        text[0] == '0' && digit_value(text + 1, end) == 'x' - 'a' + 10 && digit_value(text + 2, end) < 16;
    unsigned base = is_hex ? 16 : 10;
    const char *start = text;
    uint64_t value = 0;
    bool is_integer = true;
    for (text += is_hex ? 2 : 0; digit_value(text, end) < base; text++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(text, end), &value))
            is_integer = false;
    if (!is_hex && digit_value(text + 1, end) < 10 && *text == '.')
        for (text++, is_integer = false; digit_value(text, end) < 10;)
            text++;
    if (is_integer && (!negative || value <= (uint64_t)INT64_MAX + 1)) {
        *number = (struct tt_argument){.kind = negative ? TT_ARGUMENT_SIGNED : TT_ARGUMENT_UNSIGNED,
                                       .as_unsigned = negative ? -value : value};
        return text;
    }
    char digits[320];
    size_t length = (size_t)(text - start) < sizeof digits ? (size_t)(text - start) : sizeof digits - 1;
    *(char *)mempcpy(digits, start, length) = '\0';
    double real = tt_strtod(digits, NULL);
    *number = (struct tt_argument){.kind = TT_ARGUMENT_DOUBLE, .as_double = negative ? -real : real};
    return text;
}

int tt_verbatim_numbers(const char *text, size_t length, struct tt_argument numbers[TT_MAX_ARGUMENTS]) {
    const char *start = text, *end = text + length;
    int count = 0;
    while (text < end && count < TT_MAX_ARGUMENTS) {
        if (digit_value(text, end) >= 10) {
            text++;
            continue;
        }
        /* The dash in "worker-3" or "1-5" is no sign. */
        bool negative =
            text > start && text[-1] == '-' && (text - 1 == start || digit_value(text - 2, end) > 35);
        text = read_number(text, end, negative, &numbers[count++]);
    }
    return count;
}
