/* Pieces of a line. Every line is followed by a line break and then TT_SLICE_PADDING readable bytes, so a
 * scan for digits or spaces needs no bound, and may take eight bytes at a time. */
#ifndef TT_IMPORT_SLICE_H
#define TT_IMPORT_SLICE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { TT_SLICE_PADDING = 32 };

#define TT_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

struct tt_slice {
    const char *start, *end;
};

static inline size_t tt_slice_length(struct tt_slice slice) {
    return slice.end - slice.start;
}

/* Steps past `text` if the slice starts with it. */
static inline bool tt_slice_take(struct tt_slice *slice, const char *text) {
    size_t length = strlen(text);
    if (tt_slice_length(*slice) < length || memcmp(slice->start, text, length) != 0)
        return false;
    slice->start += length;
    return true;
}

static inline const char *tt_slice_find(struct tt_slice slice, const char *text) {
    return memmem(slice.start, tt_slice_length(slice), text, strlen(text));
}

static inline bool tt_is_digit(char character) {
    return (unsigned char)(character - '0') < 10;
}

static inline bool tt_is_alphanumeric(char character) {
    return tt_is_digit(character) || (unsigned char)((character | 0x20) - 'a') < 26;
}

static inline bool tt_is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline void tt_slice_skip_blanks(struct tt_slice *slice) {
    while (slice->start < slice->end && tt_is_blank(*slice->start))
        slice->start++;
}

static inline struct tt_slice tt_slice_trimmed(struct tt_slice slice) {
    tt_slice_skip_blanks(&slice);
    while (slice.end > slice.start && tt_is_blank(slice.end[-1]))
        slice.end--;
    return slice;
}

static inline const char *tt_back_over_blanks(const char *first, const char *at) {
    while (at > first && tt_is_blank(at[-1]))
        at--;
    return at;
}

static inline const char *tt_back_over_digits(const char *first, const char *at) {
    while (at > first && tt_is_digit(at[-1]))
        at--;
    return at;
}

/* The first byte is the lowest. */
static inline uint64_t tt_eight_bytes(const char *text) {
    uint64_t word;
    memcpy(&word, text, 8);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

/* The top bit of each byte that is not a digit. */
static inline uint64_t tt_other_than_digits(uint64_t word) {
    word ^= TT_EACH_BYTE('0');
    return (((word & TT_EACH_BYTE(0x7f)) + TT_EACH_BYTE(0x76)) | word) & TT_EACH_BYTE(0x80);
}

static inline const char *tt_skip_digits(const char *text) {
    uint64_t others;
    while (!(others = tt_other_than_digits(tt_eight_bytes(text))))
        text += 8;
    return text + __builtin_ctzll(others) / 8;
}

/* Steps past a run of digits. Returns false if there is none, or if it overflows. */
static inline bool tt_slice_take_u64(struct tt_slice *slice, uint64_t *value) {
    const char *first = slice->start;
    for (*value = 0; slice->start < slice->end && tt_is_digit(*slice->start); slice->start++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *slice->start - '0', value))
            return false;
    return slice->start > first;
}

#endif
