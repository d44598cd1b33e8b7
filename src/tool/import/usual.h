/* The lines that each tool nearly always writes, read several times faster than dialect.h does and with the
 * same result. Each function returns false for any other line. */
#ifndef TT_IMPORT_USUAL_H
#define TT_IMPORT_USUAL_H

#include "import/dialect.h"

#define TT_USUAL_INLINE __attribute__((always_inline)) static inline

static inline const char *tt_usual_skip_padding(const char *text) {
    return text + __builtin_ctzll((tt_eight_bytes(text) ^ TT_EACH_BYTE(' ')) | UINT64_C(1) << 63) / 8;
}

/* The value of 1 to 16 digits. */
TT_USUAL_INLINE uint64_t tt_usual_value(const char *digits, size_t count) {
    return count <= 8 ? tt_dialect_digits_value(digits, count)
                      : tt_dialect_digits_value(digits, count - 8) * 100000000 +
                            tt_dialect_digits_value(digits + count - 8, 8);
}

/* Whether `text` is a point, one digit and the six bytes of `rest`. */
static inline bool tt_usual_is_tenth(const char *text, const char rest[8]) {
    return (tt_eight_bytes(text) & ~UINT64_C(0xff00)) == ('.' | tt_eight_bytes(rest) << 16) &&
           tt_is_digit(text[1]);
}

/* Whether `text` is a point, three digits and the six bytes of `rest`. */
static inline bool tt_usual_is_thousandths(const char *text, const char *rest) {
    return *text == '.' && !(tt_other_than_digits(tt_eight_bytes(text)) & 0xffffff00) &&
           memcmp(text + 4, rest, 6) == 0;
}

/* "TIME ns (+DELTA ns): message", where the time's whole part runs from `time` to `point`. */
TT_USUAL_INLINE bool tt_usual_read_nanoseconds(const char *time, const char *point, const char *end,
                                               struct tt_line *line) {
    size_t count = point - time;
    if (count - 1 >= 16 || !tt_usual_is_tenth(point, " ns (+\0"))
        return false;
    const char *delta = tt_usual_skip_padding(point + 8), *delta_point = tt_skip_digits(delta);
    if (delta_point == delta || !tt_usual_is_tenth(delta_point, " ns): \0"))
        return false;
    line->time = (tt_time)tt_usual_value(time, count) * TT_TIME_PER_NS + (point[1] - '0');
    line->steps_back = false;
    line->tag.start = NULL;
    line->message = (struct tt_slice){delta_point + 8, end};
    return true;
}

/* "C03] message". */
TT_USUAL_INLINE bool tt_usual_read_tag(struct tt_slice text, struct tt_line *line) {
    const char *close = text.start[3] == ']' && tt_is_digit(text.start[1]) && tt_is_digit(text.start[2])
                            ? text.start + 3
                            : memchr(text.start, ']', tt_slice_length(text));
    if (!close || close >= text.end || close[1] != ' ' || !tt_is_alphanumeric(*text.start))
        return false;
    line->steps_back = false;
    line->tag = (struct tt_slice){text.start, close};
    while (tt_is_blank(line->tag.end[-1]))
        line->tag.end--;
    line->message = (struct tt_slice){close + 2, text.end};
    tt_slice_skip_blanks(&line->message);
    return true;
}

/* Homa's "TIME us (+DELTA us) [tag] message", unless it is the header. */
TT_USUAL_INLINE bool tt_usual_read_microseconds(const char *time, const char *point, const char *end,
                                                struct tt_line *line) {
    size_t count = point - time;
    if (count - 1 >= 13 || !tt_usual_is_thousandths(point, " us (+"))
        return false;
    const char *delta = tt_usual_skip_padding(point + 10), *delta_point = tt_skip_digits(delta);
    if (delta_point == delta || !tt_usual_is_thousandths(delta_point, " us) ["))
        return false;
    uint64_t nanoseconds = tt_usual_value(time, count) * 1000 + tt_dialect_digits_value(point + 1, 3);
    line->time = (tt_time)nanoseconds * TT_TIME_PER_NS;
    return tt_usual_read_tag((struct tt_slice){delta_point + 10, end}, line) &&
           !tt_slice_take(&(struct tt_slice){line->message.start, end}, TT_HOMA_HEADER);
}

/* A log's "PREFIX T3 TIME ns (+DELTA ns): message", with or without the thread. */
TT_USUAL_INLINE bool tt_usual_read_logged(struct tt_slice text, struct tt_line *line) {
    enum { POINT_TO_BRACKET = sizeof ".0 ns " - 1 };
    const char *open = memchr(text.start, '(', tt_slice_length(text));
    if (!open || open - text.start < POINT_TO_BRACKET + 8 || *text.start == '#')
        return false;
    const char *point = open - POINT_TO_BRACKET;
    const char *time = point - __builtin_clzll(tt_other_than_digits(tt_eight_bytes(point - 8)) | 1) / 8;
    time = tt_back_over_digits(text.start, time);
    if (time == text.start || time[-1] != ' ' || !tt_usual_read_nanoseconds(time, point, text.end, line))
        return false;
    const char *prefix_end = tt_back_over_blanks(text.start, time - 1);
    line->tag = tt_dialect_thread_number(text.start, prefix_end);
    /* A no-break space may hide the thread. */
    const char *last = tt_back_over_digits(text.start, prefix_end);
    return line->tag.start || last == text.start || (last[-1] != 'T' && (unsigned char)last[-1] < 0x80);
}

TT_USUAL_INLINE bool tt_usual_read_event(struct tt_slice text, struct tt_line *line) {
    const char *time = tt_usual_skip_padding(text.start), *point = tt_skip_digits(time);
    return __builtin_expect(tt_usual_read_nanoseconds(time, point, text.end, line), 1) ||
           tt_usual_read_microseconds(time, point, text.end, line) || tt_usual_read_logged(text, line);
}

/* Homa's "TICKS [tag] message". */
TT_USUAL_INLINE bool tt_usual_read_raw_event(struct tt_slice text, struct tt_line *line) {
    const char *end = tt_skip_digits(text.start);
    size_t count = end - text.start;
    if (count - 1 >= 16 || memcmp(end, " [", 2) != 0)
        return false;
    line->ticks = tt_usual_value(text.start, count);
    return tt_usual_read_tag((struct tt_slice){end + 2, text.end}, line);
}

#endif
