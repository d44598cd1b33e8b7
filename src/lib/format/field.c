#include "format/field.h"

#include "base/number.h"

static size_t padding_for(const struct tt_conversion *conversion, size_t length) {
    return conversion->width > 0 && (size_t)conversion->width > length ? conversion->width - length : 0;
}

static void write_padded(const struct tt_conversion *conversion, const char *text, size_t length,
                         const char *suffix, tt_text_writer *write_text, struct tt_output *output) {
    size_t padding = padding_for(conversion, length + strlen(suffix));
    tt_output_repeat(output, ' ', conversion->flags & TT_LEFT ? 0 : padding);
    write_text(output, text, length);
    tt_output_string(output, suffix);
    tt_output_repeat(output, ' ', conversion->flags & TT_LEFT ? padding : 0);
}

static size_t put_digits(char digits[64], uint64_t value, char letter) {
    int bits = letter == 'o'                                     ? 3
               : letter == 'b' || letter == 'B'                  ? 1
               : letter == 'x' || letter == 'X' || letter == 'p' ? 4
                                                                 : 0;
    if (!bits)
        return tt_put_u64(digits, value) - digits;
    const char *symbols = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    size_t count = (64 - __builtin_clzll(value | 1) + bits - 1) / bits;
    for (size_t i = count; i--; value >>= bits)
        digits[i] = symbols[value & ((1u << bits) - 1)];
    return count;
}

static void write_integer(const struct tt_conversion *conversion, const struct tt_argument *argument,
                          struct tt_output *output) {
    char letter = conversion->letter, digits[64], prefix[4], *prefix_end = prefix;
    bool negative = argument->kind == TT_ARGUMENT_SIGNED && argument->as_signed < 0;
    uint64_t value = negative ? -argument->as_unsigned : argument->as_unsigned;
    if (negative)
        *prefix_end++ = '-';
    else if ((letter == 'd' || letter == 'i' || letter == 'p') && conversion->flags & (TT_PLUS | TT_SPACE))
        *prefix_end++ = conversion->flags & TT_PLUS ? '+' : ' ';
    if (letter == 'p' || (conversion->flags & TT_ALTERNATE && value && strchr("xXbB", letter))) {
        *prefix_end++ = '0';
        *prefix_end++ = letter == 'p' ? 'x' : letter;
    }
    size_t count = !value && conversion->precision == 0 ? 0 : put_digits(digits, value, letter);
    size_t zeros = conversion->precision > (int)count ? conversion->precision - count : 0;
    if (letter == 'o' && conversion->flags & TT_ALTERNATE && !zeros && (value || !count))
        zeros = 1;
    size_t padding = padding_for(conversion, (prefix_end - prefix) + zeros + count);
    if ((conversion->flags & (TT_ZERO | TT_LEFT)) == TT_ZERO && conversion->precision < 0) {
        zeros += padding;
        padding = 0;
    }
    size_t before = conversion->flags & TT_LEFT ? 0 : padding;
    char *to = tt_output_reserve(output, TT_MAX_WIDTH + sizeof digits + sizeof prefix);
    to = mempcpy((char *)memset(to, ' ', before) + before, prefix, prefix_end - prefix);
    to = mempcpy((char *)memset(to, '0', zeros) + zeros, digits, count);
    output->next = (char *)memset(to, ' ', padding - before) + padding - before;
}

/* The C library's own conversion, from a format that we build out of the parsed parts. */
static void write_real(const struct tt_conversion *conversion, double value, struct tt_output *output) {
    char format[16] = "%", *to = format + 1;
    for (int i = 0; TT_FLAG_CHARACTERS[i]; i++)
        if (conversion->flags & 1 << i)
            *to++ = TT_FLAG_CHARACTERS[i];
    to = stpcpy(to, conversion->size == 'L' ? "*.*L" : "*.*");
    *to = conversion->letter;
    int width = conversion->width > 0 ? conversion->width : 0;
    if (conversion->size == 'L')
        tt_output_printf(output, format, width, conversion->precision, (long double)value);
    else
        tt_output_printf(output, format, width, conversion->precision, value);
}

static void write_unconverted(const struct tt_conversion *conversion, const struct tt_argument *argument,
                              tt_text_writer *write_text, struct tt_output *output) {
    char text[TT_NUMBER_ROOM], *end;
    if (argument->kind == TT_ARGUMENT_STRING) {
        write_padded(conversion, argument->text, argument->length, argument->is_cut ? "..." : "", write_text,
                     output);
        return;
    }
    if (argument->kind == TT_ARGUMENT_DOUBLE)
        end = tt_put_double(text, argument->as_double);
    else if (argument->kind == TT_ARGUMENT_POINTER)
        end = text + tt_snprintf(text, sizeof text, "0x%llx", (unsigned long long)argument->as_unsigned);
    else if (argument->kind == TT_ARGUMENT_SIGNED)
        end = tt_put_i64(text, argument->as_signed);
    else
        end = tt_put_u64(text, argument->as_unsigned);
    write_padded(conversion, text, end - text, "", write_text, output);
}

void tt_field_write_plain(const struct tt_argument *argument, tt_text_writer *write_text,
                          struct tt_output *output) {
    static const struct tt_conversion none = {.width = TT_ABSENT, .precision = TT_ABSENT};
    write_unconverted(&none, argument, write_text, output);
}

void tt_field_write(const struct tt_conversion *conversion, const struct tt_argument *argument,
                    tt_text_writer *write_text, struct tt_output *output) {
    char letter = conversion->letter;
    bool wants_real = strchr("fFeEgGaA", letter), is_real = argument->kind == TT_ARGUMENT_DOUBLE;
    if (letter == 's' || argument->kind == TT_ARGUMENT_STRING || wants_real != is_real) {
        write_unconverted(conversion, argument, write_text, output);
    } else if (is_real) {
        write_real(conversion, argument->as_double, output);
    } else if (letter == 'c') {
        char character = (char)argument->as_unsigned;
        write_padded(conversion, &character, 1, "", write_text, output);
    } else if (letter == 'p' && !argument->as_unsigned) {
        write_padded(conversion, "", 0, "(nil)", write_text, output);
    } else {
        write_integer(conversion, argument, output);
    }
}
