/* What one line of a text trace says, in any of the dialects. */
#ifndef TT_IMPORT_DIALECT_H
#define TT_IMPORT_DIALECT_H

#include "import/slice.h"
#include "read/event.h"

/* Times are below this: 10^17 ns, or three years. */
#define TT_TEXT_TIME_LIMIT INT64_C(1000000000000000000)

/* Homa dresses its header as an event with this message. */
#define TT_HOMA_HEADER "First event has timestamp"

enum tt_line_kind {
    TT_LINE_OTHER,
    TT_LINE_EVENT,
    TT_LINE_RAW_EVENT, /* it has ticks instead of a time */
    TT_LINE_DAMAGED,
};

struct tt_line {
    tt_time time;
    uint64_t ticks;
    bool steps_back;     /* its delta is negative */
    struct tt_slice tag; /* RAMCloud's or Homa's; NULL if it has none. Ours is still in the message. */
    struct tt_slice message;
    const char *problem; /* of a damaged line */
};

/* What the header lines have said so far. Anything unknown is zero. */
struct tt_header {
    double ticks_per_second;
    uint64_t start_ticks;
    tt_time shift; /* the time written for start_ticks, if a script has moved all the times */
    bool has_start;
    bool is_raw;  /* events have ticks, and there is no start */
    bool is_dump; /* raw, and from the kernel's log */
};

/* "TIME ns (+DELTA ns): message" and Homa's "TIME us (+DELTA us) [tag] message", after any prefix. */
enum tt_line_kind tt_dialect_read_event(struct tt_slice text, struct tt_line *line);

/* Homa's "TICKS [tag] message". */
enum tt_line_kind tt_dialect_read_raw_event(struct tt_slice text, struct tt_line *line);

/* Text pasted from a web page has no-break spaces. If one comes before the line's message, this makes them
 * all plain spaces, in place, and returns the line's new end. */
const char *tt_dialect_mend_spaces(struct tt_slice text);

/* Whether the last line of a file could be an event that was cut off before its delta. */
bool tt_dialect_is_cut_event(struct tt_slice text);

/* Steps past "-12.5" or "12,5", in units of `scale`. Returns false if it is no number or is out of range. */
bool tt_dialect_take_time(struct tt_slice *text, tt_time scale, tt_time *time);

/* Returns 1 if the line is a header and is now in `header`, 0 if it is none, and -1 if it is a bad one. */
int tt_dialect_read_header(struct tt_slice text, struct tt_header *header);

/* RAMCloud's "T3", at the end of the prefix. */
static inline struct tt_slice tt_dialect_thread_number(const char *first, const char *end) {
    const char *digits = tt_back_over_digits(first, end);
    if (digits < end && digits > first && digits[-1] == 'T' &&
        (digits - 1 == first || tt_is_blank(digits[-2])))
        return (struct tt_slice){digits - 1, end};
    return (struct tt_slice){0};
}

/* The value of 1 to 8 digits. */
static inline uint64_t tt_dialect_digits_value(const char *digits, size_t count) {
    uint64_t word = (tt_eight_bytes(digits) & TT_EACH_BYTE(15)) << 8 * (8 - count);
    word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

#endif
