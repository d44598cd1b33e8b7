#include "format/message.h"

#include <stdlib.h>

#include "base/escape.h"
#include "base/number.h"
#include "format/field.h"
#include "format/verbatim.h"

enum shape {
    GENERAL,
    DECIMALS, /* printable ASCII and bare %d and %u, which is most formats */
    VALUE,
    VERBATIM,
};

/* Short literal text is copied as this many bytes, past its end. */
enum { CHUNK = 32 };

/* Literal text, then a conversion unless the format ends there. */
struct piece {
    const char *text;
    uint32_t length, conversion_length;
    struct tt_conversion conversion;
    uint32_t argument; /* the first that the conversion consumes */
    /* For the DECIMALS shape: the argument's bytes, and its top bit if it is signed. */
    uint32_t decimal_size;
    uint64_t sign_bit;
};

/* How an integer argument is read. */
struct reading {
    bool is_signed;
    uint8_t unused_bits;
};

struct tt_message {
    enum shape shape;
    uint32_t types, argument_count, piece_count, length;
    struct reading readings[TT_MAX_ARGUMENTS];
    struct piece pieces[];
};

static enum tt_type type_of(uint32_t types, uint32_t index) {
    return index < TT_MAX_ARGUMENTS ? types >> 4 * index & 15 : TT_TYPE_NONE;
}

static bool is_signed_letter(char letter) {
    return letter == 'd' || letter == 'i';
}

/* A 32-bit argument keeps its sign under a signed conversion of any size, and a 64-bit one is never cut down
 * to fit a conversion that forgot its l. */
static struct reading reading_of(enum tt_type type, char letter, char size) {
    bool is_told = letter && strchr("diuxXobBp", letter);
    return (struct reading){is_told ? is_signed_letter(letter)
                                    : type == TT_TYPE_INT32 || type == TT_TYPE_INT64,
                            size == 'H'              ? 56
                            : size == 'h'            ? 48
                            : type <= TT_TYPE_UINT32 ? 32
                                                     : 0};
}

static bool is_bare_decimal(const struct tt_conversion *conversion, enum tt_type type) {
    return (is_signed_letter(conversion->letter) || conversion->letter == 'u') && !conversion->flags &&
           conversion->width == TT_ABSENT && conversion->precision == TT_ABSENT &&
           (!conversion->size || conversion->size == 'l') && type >= TT_TYPE_INT32 && type <= TT_TYPE_UINT64;
}

/* Makes a message whose first piece is the whole of a copy of the text. */
static struct tt_message *create(enum shape shape, const char *text, size_t length, size_t most_pieces,
                                 uint32_t types) {
    struct tt_message *message =
        calloc(1, sizeof *message + most_pieces * sizeof(struct piece) + length + CHUNK);
    if (!message)
        return NULL;
    message->shape = shape;
    message->types = types;
    message->length = (uint32_t)length;
    for (uint32_t i = 0; type_of(types, i); message->argument_count = ++i)
        message->readings[i] = reading_of(type_of(types, i), 0, 0);
    message->pieces[0].text = memcpy(message->pieces + most_pieces, text, length);
    message->pieces[0].length = message->length;
    return message;
}

struct tt_message *tt_message_compile(const char *format, size_t length, uint32_t types) {
    size_t most_pieces = 1;
    for (size_t i = 0; i < length; i++)
        most_pieces += format[i] == '%';
    bool is_short_and_plain = length < TT_OUTPUT_MAX_RESERVE / 2 && tt_escape_is_plain(format, length);
    struct tt_message *message =
        create(is_short_and_plain ? DECIMALS : GENERAL, format, length, most_pieces, types);
    if (!message)
        return NULL;
    const char *text = message->pieces[0].text, *end = text + length;
    for (uint32_t argument = 0;;) {
        struct piece *piece = &message->pieces[message->piece_count++];
        const char *percent = memchr(text, '%', end - text);
        *piece =
            (struct piece){.text = text, .length = (percent ? percent : end) - text, .argument = argument};
        if (!percent)
            return message;
        text = tt_conversion_parse(percent, end, &piece->conversion);
        piece->conversion_length = text - percent;
        if (!is_bare_decimal(&piece->conversion,
                             argument < message->argument_count ? type_of(types, argument) : TT_TYPE_NONE))
            message->shape = GENERAL;
        piece->decimal_size = type_of(types, argument) <= TT_TYPE_UINT32 ? 4 : 8;
        piece->sign_bit = (uint64_t)is_signed_letter(piece->conversion.letter)
                          << (8 * piece->decimal_size - 1);
        argument += tt_conversion_arguments(&piece->conversion);
        if (piece->conversion.takes_value && argument <= TT_MAX_ARGUMENTS)
            message->readings[argument - 1] =
                reading_of(type_of(types, argument - 1), piece->conversion.letter, piece->conversion.size);
    }
}

struct tt_message *tt_message_value(const char *name, size_t length, uint32_t types) {
    return create(VALUE, name, length, 1, types);
}

struct tt_message *tt_message_verbatim(void) {
    return create(VERBATIM, "", 0, 1, 0);
}

bool tt_message_is_verbatim(const struct tt_message *message) {
    return message->shape == VERBATIM;
}

uint32_t tt_message_types(const struct tt_message *message) {
    return message->types;
}

static uint64_t integer_of(uint64_t bits, struct reading reading) {
    uint64_t shifted = bits << reading.unused_bits;
    return reading.is_signed ? (uint64_t)((int64_t)shifted >> reading.unused_bits)
                             : shifted >> reading.unused_bits;
}

static void read_integer(struct tt_argument *argument, struct reading reading) {
    argument->kind = reading.is_signed ? TT_ARGUMENT_SIGNED : TT_ARGUMENT_UNSIGNED;
    argument->as_unsigned = integer_of(argument->as_unsigned, reading);
}

static const uint8_t *read_string(struct tt_argument *argument, const uint8_t *packed) {
    uint16_t header;
    memcpy(&header, packed, sizeof header);
    argument->kind = TT_ARGUMENT_STRING;
    argument->text = (const char *)packed + sizeof header;
    argument->length = header & TT_STRING_LENGTH;
    argument->is_cut = header & TT_STRING_CUT;
    return packed + tt_string_size(argument->length);
}

int tt_message_unpack(const struct tt_message *message, const uint8_t *packed, size_t size,
                      struct tt_argument arguments[TT_MAX_ARGUMENTS]) {
    uint32_t count = message->argument_count;
    if (message->shape == VERBATIM)
        return tt_verbatim_numbers((const char *)packed, size, arguments);
    for (uint32_t i = 0; i < count; i++) {
        struct tt_argument *argument = &arguments[i];
        enum tt_type type = type_of(message->types, i);
        *argument =
            (struct tt_argument){.kind = type == TT_TYPE_DOUBLE ? TT_ARGUMENT_DOUBLE : TT_ARGUMENT_POINTER};
        if (type == TT_TYPE_STRING) {
            packed = read_string(argument, packed);
            continue;
        }
        if (type <= TT_TYPE_UINT32)
            memcpy(&argument->as_unsigned, packed, 4);
        else
            memcpy(&argument->as_unsigned, packed, 8);
        packed += type <= TT_TYPE_UINT32 ? 4 : 8;
        if (type <= TT_TYPE_UINT64)
            read_integer(argument, message->readings[i]);
    }
    return (int)count;
}

bool tt_message_first_integer(const struct tt_message *message, const uint8_t *packed, uint64_t *value) {
    enum tt_type type = type_of(message->types, 0);
    uint32_t narrow;
    if (type == TT_TYPE_NONE || type > TT_TYPE_UINT64)
        return false;
    memcpy(&narrow, packed, sizeof narrow);
    uint64_t bits = narrow;
    if (type > TT_TYPE_UINT32)
        memcpy(&bits, packed, sizeof bits);
    *value = integer_of(bits, message->readings[0]);
    return true;
}

bool tt_message_accepts(uint32_t types, const uint8_t *packed, size_t size) {
    size_t at = 0;
    for (; types & 15; types >>= 4) {
        if ((types & 15) != TT_TYPE_STRING)
            at += (types & 15) <= TT_TYPE_UINT32 ? 4 : 8;
        else
            at += at + 2 > size ? 4 : tt_string_size((packed[at] | packed[at + 1] << 8) & TT_STRING_LENGTH);
    }
    return at <= size;
}

static inline char *put_literal(char *to, const struct piece *piece) {
    memcpy(to, piece->text, CHUNK);
    if (piece->length > CHUNK)
        memcpy(to, piece->text, piece->length);
    return to + piece->length;
}

static void render_decimals(const struct tt_message *message, const uint8_t *packed,
                            struct tt_output *output) {
    char *to = tt_output_reserve(output, message->length + TT_MAX_ARGUMENTS * TT_NUMBER_ROOM);
    const struct piece *piece = message->pieces;
    for (to = put_literal(to, piece); piece->decimal_size; to = put_literal(to, ++piece)) {
        uint32_t narrow;
        uint64_t value;
        memcpy(&narrow, packed, sizeof narrow);
        if (piece->decimal_size == sizeof narrow)
            value = narrow;
        else
            memcpy(&value, packed, sizeof value);
        packed += piece->decimal_size;
        if (value & piece->sign_bit) {
            *to++ = '-';
            value = 2 * piece->sign_bit - value;
        }
        to = tt_put_u64(to, value);
    }
    output->next = to;
}

static int16_t amount_from(const struct tt_argument *argument) {
    int value = argument->kind <= TT_ARGUMENT_UNSIGNED ? (int)argument->as_signed : 0;
    return (int16_t)(value > TT_MAX_WIDTH ? TT_MAX_WIDTH : value < -TT_MAX_WIDTH ? -TT_MAX_WIDTH : value);
}

static void render_conversion(struct tt_conversion conversion, const struct tt_argument *argument,
                              tt_text_writer *write_text, struct tt_output *output) {
    if (conversion.width == TT_FROM_ARGUMENT) {
        int16_t width = amount_from(argument++);
        conversion.flags |= width < 0 ? TT_LEFT : 0;
        conversion.width = (int16_t)abs(width);
    }
    if (conversion.precision == TT_FROM_ARGUMENT) {
        int16_t precision = amount_from(argument++);
        conversion.precision = precision < 0 ? TT_ABSENT : precision;
    }
    tt_field_write(&conversion, argument, write_text, output);
}

static void render_general(const struct tt_message *message, const uint8_t *packed, size_t size,
                           tt_text_writer *write_text, struct tt_output *output) {
    struct tt_argument arguments[TT_MAX_ARGUMENTS] = {0};
    uint32_t count = message->shape == VERBATIM ? 0 : tt_message_unpack(message, packed, size, arguments);
    if (message->shape == VERBATIM) {
        write_text(output, (const char *)packed, size);
    } else if (message->shape == VALUE) {
        write_text(output, message->pieces[0].text, message->length);
        tt_output_string(output, " = ");
        tt_field_write_plain(&arguments[0], write_text, output);
    }
    for (uint32_t i = 0; i < message->piece_count; i++) {
        const struct piece *piece = &message->pieces[i];
        const struct tt_conversion *conversion = &piece->conversion;
        write_text(output, piece->text, piece->length + (conversion->letter ? 0 : piece->conversion_length));
        if (conversion->letter == '%') {
            tt_output_char(output, '%');
        } else if (conversion->letter && piece->argument + tt_conversion_arguments(conversion) > count) {
            tt_output_string(output, "(missing ");
            write_text(output, piece->text + piece->length, piece->conversion_length);
            tt_output_char(output, ')');
        } else if (conversion->letter) {
            render_conversion(*conversion, &arguments[piece->argument], write_text, output);
        }
    }
}

static void write_raw(struct tt_output *output, const char *text, size_t length) {
    tt_output_bytes(output, text, length);
}

void tt_message_render(const struct tt_message *message, const uint8_t *packed, size_t size,
                       struct tt_output *output) {
    if (message->shape == DECIMALS)
        render_decimals(message, packed, output);
    else
        render_general(message, packed, size, write_raw, output);
}

void tt_message_render_line(const struct tt_message *message, const uint8_t *packed, size_t size,
                            struct tt_output *output) {
    if (message->shape == DECIMALS)
        render_decimals(message, packed, output);
    else
        render_general(message, packed, size, tt_escape_line, output);
}
