#include "format/conversion.h"

#include <string.h>

#include "format/message.h"

static bool is_among(const char *text, const char *end, const char *set) {
    return text < end && *text && strchr(set, *text);
}

static bool is_digit(const char *text, const char *end) {
    return text < end && *text >= '0' && *text <= '9';
}

static const char *parse_amount(const char *text, const char *end, int16_t *amount) {
    if (text < end && *text == '*') {
        *amount = TT_FROM_ARGUMENT;
        return text + 1;
    }
    for (int value = 0; is_digit(text, end); text++) {
        value = value * 10 + *text - '0';
        value = value < TT_MAX_WIDTH ? value : TT_MAX_WIDTH;
        *amount = (int16_t)value;
    }
    return text;
}

static const char *parse_size(const char *text, const char *end, char *size) {
    if (!is_among(text, end, "hlLqjzZt"))
        return text;
    bool doubled = (*text == 'h' || *text == 'l') && text + 1 < end && text[1] == *text;
    *size = *text == 'h' ? (doubled ? 'H' : 'h') : *text == 'L' ? 'L' : 'l';
    return text + 1 + doubled;
}

const char *tt_conversion_parse(const char *text, const char *end, struct tt_conversion *conversion) {
    static const char flags[] = TT_FLAG_CHARACTERS;
    const struct tt_conversion unsupported = {.width = TT_ABSENT, .precision = TT_ABSENT};
    *conversion = unsupported;
    /* Grouping and native digits do nothing in the C locale. */
    for (text++; is_among(text, end, TT_FLAG_CHARACTERS "'I"); text++)
        if (is_among(text, end, flags))
            conversion->flags |= 1 << (strchr(flags, *text) - flags);
    text = parse_amount(text, end, &conversion->width);
    if (text < end && *text == '.') {
        conversion->precision = 0;
        text = parse_amount(text + 1, end, &conversion->precision);
    }
    text = parse_size(text, end, &conversion->size);
    if (text < end && *text == '%') {
        conversion->letter = *text++;
    } else if (is_among(text, end, "diuxXobBcspfFeEgGaAnCS")) {
        bool is_wide = conversion->size == 'l' && (*text == 'c' || *text == 's');
        conversion->takes_value = true;
        conversion->letter = is_wide || *text == 'n' || *text == 'C' || *text == 'S' ? 0 : *text;
        text++;
    } else {
        *conversion = unsupported;
    }
    return text;
}
