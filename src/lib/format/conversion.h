/* One conversion of a printf format, as both the recorder and the printer read it. */
#ifndef TT_FORMAT_CONVERSION_H
#define TT_FORMAT_CONVERSION_H

#include <stdbool.h>
#include <stdint.h>

enum tt_conversion_flag { TT_LEFT = 1, TT_PLUS = 2, TT_SPACE = 4, TT_ALTERNATE = 8, TT_ZERO = 16 };
#define TT_FLAG_CHARACTERS "-+ #0"

enum { TT_ABSENT = -1, TT_FROM_ARGUMENT = -2 };

struct tt_conversion {
    int16_t width, precision; /* or TT_ABSENT or TT_FROM_ARGUMENT */
    uint8_t flags;
    char size;   /* 0, 'H' for hh, 'h', 'l' for any 64-bit integer, or 'L' */
    char letter; /* 0 if we do not support it: it then prints as written */
    bool takes_value;
};

/* Reads the conversion whose % is at `text`, and returns where it ends. */
const char *tt_conversion_parse(const char *text, const char *end, struct tt_conversion *conversion);

/* The arguments that it consumes; its value is the last of them. */
static inline int tt_conversion_arguments(const struct tt_conversion *conversion) {
    return (conversion->width == TT_FROM_ARGUMENT) + (conversion->precision == TT_FROM_ARGUMENT) +
           conversion->takes_value;
}

#endif
