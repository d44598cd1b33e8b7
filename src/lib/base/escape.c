#include "base/escape.h"

enum { LONGEST_ESCAPE = 4 };
static const char hex_digits[] = "0123456789abcdef";

size_t tt_utf8_length(const char *text, size_t length) {
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned first = bytes[0];
    if (first < 0x80)
        return 1;
    size_t size = first < 0xc2 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : first < 0xf5 ? 4 : 0;
    if (!size || size > length)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    unsigned high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < low || bytes[1] > high)
        return 0;
    for (size_t i = 2; i < size; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    return size;
}

bool tt_escape_is_plain(const char *text, size_t length) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t outside = 0, word;
    size_t at = 0;
    for (; at + 8 <= length; at += 8) {
        memcpy(&word, text + at, 8);
        outside |= word | (word + ones) | (word - 0x20 * ones);
    }
    for (; at < length; at++)
        outside |= (unsigned char)(text[at] - 0x20) > 0x5e ? 0x80 : 0;
    return !(outside & 0x80 * ones);
}

/* The code of a valid character of `size` bytes if it is a control, else -1. Those of Unicode's Bidi_Control
 * count, since they can make a line read as something else. */
static int control_code(const char *text, size_t size) {
    unsigned code = (unsigned char)text[0] & (size == 1 ? 0x7f : 0x7f >> size);
    for (size_t i = 1; i < size; i++)
        code = code << 6 | (text[i] & 0x3f);
    bool is_bidirectional = code == 0x61c || code == 0x200e || code == 0x200f ||
                            (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || is_bidirectional ? (int)code : -1;
}

/* Writes the form of the character at *text for a terminal, steps past it, and returns the bytes written. */
static size_t escape_character(char to[LONGEST_ESCAPE], const char **text, const char *end) {
    const unsigned char *bytes = (const unsigned char *)*text;
    size_t size = tt_utf8_length(*text, end - *text);
    if (size && control_code(*text, size) < 0) {
        memcpy(to, bytes, size);
        *text += size;
        return size;
    }
    ++*text;
    to[0] = '\\';
    to[1] = bytes[0] == '\n' ? 'n' : bytes[0] == '\r' ? 'r' : bytes[0] == '\t' ? 't' : 'x';
    to[2] = hex_digits[bytes[0] >> 4];
    to[3] = hex_digits[bytes[0] & 15];
    return to[1] == 'x' ? 4 : 2;
}

void tt_escape_line(struct tt_output *output, const char *text, size_t length) {
    if (tt_escape_is_plain(text, length)) {
        tt_output_bytes(output, text, length);
        return;
    }
    for (const char *end = text + length; text < end;) {
        char *to = tt_output_reserve(output, LONGEST_ESCAPE);
        output->next = to + escape_character(to, &text, end);
    }
}

size_t tt_escape_line_into(char *to, size_t size, const char *text, size_t length) {
    size_t used = 0;
    for (const char *end = text + length; text < end && size - used >= LONGEST_ESCAPE;)
        used += escape_character(to + used, &text, end);
    return used;
}

static bool starts_formula(const char *text, size_t length) {
    while (length && *text == ' ')
        text++, length--;
    return length && (*text == '=' || *text == '+' || *text == '-' || *text == '@');
}

static void write_cell(struct tt_output *output, const char *text, size_t length, bool quoted) {
    if (quoted)
        tt_output_char(output, '"');
    if (starts_formula(text, length))
        tt_output_char(output, '\'');
    for (const char *quote; quoted && (quote = memchr(text, '"', length));) {
        size_t part = quote + 1 - text;
        tt_escape_line(output, text, part);
        tt_output_char(output, '"');
        text += part;
        length -= part;
    }
    tt_escape_line(output, text, length);
    if (quoted)
        tt_output_char(output, '"');
}

void tt_escape_csv(struct tt_output *output, const char *text, size_t length) {
    /* Spreadsheets in many countries split at semicolons. */
    write_cell(output, text, length,
               memchr(text, ',', length) || memchr(text, '"', length) || memchr(text, ';', length));
}

void tt_escape_csv_quoted(struct tt_output *output, const char *text, size_t length) {
    write_cell(output, text, length, true);
}

void tt_escape_json(struct tt_output *output, const char *text, size_t length) {
    tt_output_char(output, '"');
    for (const char *end = text + length; text < end;) {
        unsigned char byte = (unsigned char)*text;
        size_t size = tt_utf8_length(text, end - text);
        int code = !size || byte == '<' ? byte : control_code(text, size);
        char *to = tt_output_reserve(output, 8);
        if (byte == '"' || byte == '\\') {
            *to++ = '\\';
            *to++ = (char)byte;
        } else if (code >= 0) {
            to = stpcpy(to, size ? "\\u" : "\\\\x");
            for (int shift = size ? 12 : 4; shift >= 0; shift -= 4)
                *to++ = hex_digits[code >> shift & 15];
        } else {
            to = mempcpy(to, text, size);
        }
        output->next = to;
        text += size ? size : 1;
    }
    tt_output_char(output, '"');
}
