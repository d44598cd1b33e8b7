#include "import/dialect.h"

#include "base/array.h"
#include "base/number.h"

static const struct unit {
    const char *name;
    tt_time scale;
    bool is_homas; /* no colon follows the delta */
} units[] = {{"ns", 10, false}, {"us", 10000, true}};

static bool is_point(char character) {
    return character == '.' || character == ',';
}

bool tt_dialect_take_time(struct tt_slice *text, tt_time scale, tt_time *time) {
    bool is_negative = tt_slice_take(text, "-");
    uint64_t whole;
    size_t count = tt_skip_digits(text->start) - text->start;
    if (count >= 1 && count <= 8) {
        whole = tt_dialect_digits_value(text->start, count);
        text->start += count;
    } else if (!tt_slice_take_u64(text, &whole)) {
        return false;
    }
    if (__builtin_mul_overflow(whole, scale, time) || *time >= TT_TEXT_TIME_LIMIT)
        return false;
    if (is_point(text->start[0]) && tt_is_digit(text->start[1])) {
        const char *digit = text->start + 1;
        text->start = tt_skip_digits(digit);
        for (; scale > 1 && digit < text->start; digit++)
            *time += (*digit - '0') * (scale /= 10);
        *time += digit < text->start && *digit >= '5';
    }
    *time = is_negative ? -*time : *time;
    return true;
}

static inline const struct unit *take_unit(struct tt_slice *text) {
    tt_slice_skip_blanks(text);
    for (size_t i = 0; i < TT_COUNT(units); i++)
        if (tt_slice_take(text, units[i].name))
            return &units[i];
    return NULL;
}

static inline bool take_number(struct tt_slice *text) {
    tt_slice_skip_blanks(text);
    tt_slice_take(text, "-");
    const char *first = text->start;
    text->start = tt_skip_digits(first);
    if (text->start > first && is_point(text->start[0]))
        text->start = tt_skip_digits(text->start + 1);
    return text->start > first;
}

/* Steps past "[tag] ". Homa pads its tags with spaces, inside the brackets or after them. */
static bool take_tag(struct tt_slice *text, struct tt_slice *tag) {
    const char *close = *text->start == '[' ? memchr(text->start, ']', tt_slice_length(*text)) : NULL;
    if (!close)
        return false;
    *tag = tt_slice_trimmed((struct tt_slice){text->start + 1, close});
    text->start = close + 1;
    tt_slice_skip_blanks(text);
    return true;
}

/* Finds where the number that ends at `end` starts, or gives NULL if it runs into the text before it. */
static const char *find_number(const char *first, const char *end) {
    const char *at = tt_back_over_digits(first, end);
    bool has_fraction = at - first >= 2 && is_point(at[-1]) && tt_is_digit(at[-2]);
    if (has_fraction)
        at = tt_back_over_digits(first, at - 1);
    if (at > first && at[-1] == '-' && (at - 1 == first || tt_is_blank(at[-2])))
        at--;
    if (at == first || tt_is_blank(at[-1]))
        return at;
    bool continues_a_number = is_point(at[-1]) && at - first >= 2 && tt_is_digit(at[-2]);
    return has_fraction && !tt_is_alphanumeric(at[-1]) && !continues_a_number ? at : NULL;
}

static enum tt_line_kind damaged(struct tt_line *line, const char *problem) {
    line->problem = problem;
    return TT_LINE_DAMAGED;
}

static bool has_end_of_delta(struct tt_slice text) {
    return tt_slice_find(text, " ns): ") || tt_slice_find(text, " us) [");
}

/* Reads the line as an event whose delta starts at `open`, a "(+". */
static enum tt_line_kind read_event_at(struct tt_slice text, const char *open, struct tt_line *line) {
    const char *unit_end = tt_back_over_blanks(text.start, open);
    if (unit_end - text.start < 2)
        return TT_LINE_OTHER;
    const struct unit *unit = take_unit(&(struct tt_slice){unit_end - 2, unit_end});
    if (!unit)
        return TT_LINE_OTHER;
    struct tt_slice time = {.end = tt_back_over_blanks(text.start, unit_end - 2)},
                    rest = {open + 2, text.end};
    time.start = find_number(text.start, time.end);
    const char *prefix_end = time.start ? tt_back_over_blanks(text.start, time.start) : time.end;
    bool has_prefix = prefix_end > text.start;

    tt_slice_skip_blanks(&rest);
    line->steps_back = *rest.start == '-';
    if (!take_number(&rest) || take_unit(&rest) != unit || !tt_slice_take(&rest, ")")) {
        bool is_cut = !memchr(rest.start, ')', tt_slice_length(rest));
        if (has_prefix && !is_cut && !has_end_of_delta(text))
            return TT_LINE_OTHER;
        return damaged(line, is_cut ? "the event is cut short" : "the event's delta is not a number");
    }
    line->tag = tt_dialect_thread_number(text.start, prefix_end);
    bool has_colon = tt_slice_take(&rest, ":"), has_space = tt_slice_take(&rest, " ");
    if (!has_colon && !(unit->is_homas && has_space && (take_tag(&rest, &line->tag) || !has_prefix)))
        return has_prefix ? TT_LINE_OTHER : damaged(line, "no message follows the event's delta");
    if (!time.start || time.start == time.end)
        return damaged(line, "the event's time is not a number");
    if (!tt_dialect_take_time(&time, unit->scale, &line->time))
        return damaged(line, "the event's time is out of range");
    line->message = rest;
    return TT_LINE_EVENT;
}

/* What follows the time in a trace that a script has converted. */
static bool has_other_unit(struct tt_slice text) {
    static const char *const starts[] = {"\xc2\xb5s (+", "\xce\xbcs (+", "ms (+", "s (+", "cycles (+"};
    for (size_t i = 0; i < TT_COUNT(starts); i++)
        if (tt_slice_take(&text, starts[i]))
            return tt_slice_find(text, "s): ") || tt_slice_find(text, "s) [");
    return false;
}

enum tt_line_kind tt_dialect_read_event(struct tt_slice text, struct tt_line *line) {
    for (const char *open = text.start; (open = memchr(open, '(', text.end - open)); open++) {
        enum tt_line_kind kind = open[1] == '+' ? read_event_at(text, open, line) : TT_LINE_OTHER;
        if (kind != TT_LINE_OTHER)
            return kind;
    }
    struct tt_slice rest = text;
    if (!take_number(&rest))
        return TT_LINE_OTHER;
    bool has_unit = take_unit(&rest);
    tt_slice_skip_blanks(&rest);
    if (!has_unit && has_other_unit(rest))
        return damaged(line, "the event's time is in neither ns nor us");
    if ((has_unit && tt_slice_take(&rest, "(") && rest.start == rest.end) ||
        ((has_unit || tt_slice_find(text, "(+")) && has_end_of_delta(text)))
        return damaged(line, "the event's time is not followed by a delta");
    return TT_LINE_OTHER;
}

const char *tt_dialect_mend_spaces(struct tt_slice text) {
    static const char no_break[] = "\xc2\xa0";
    char *to =
        memchr(text.start, no_break[0], tt_slice_length(text)) ? (char *)tt_slice_find(text, no_break) : NULL;
    struct tt_slice before = {text.start, to};
    if (!to || tt_slice_find(before, "): ") ||
        (*text.start == '#' && (tt_slice_find(before, " [") || tt_slice_find(before, ": "))))
        return text.end;
    for (text.start = to; text.start < text.end;)
        *to++ = tt_slice_take(&text, no_break) ? ' ' : *text.start++;
    *to = '\n';
    return to;
}

bool tt_dialect_is_cut_event(struct tt_slice text) {
    struct tt_slice rest = text;
    if (!take_number(&rest) || !(tt_is_blank(*text.start) || rest.start > tt_skip_digits(text.start)))
        return false;
    rest = tt_slice_trimmed(rest);
    for (size_t i = 0; i < TT_COUNT(units); i++)
        if (tt_slice_length(rest) <= 2 && memcmp(rest.start, units[i].name, tt_slice_length(rest)) == 0)
            return true;
    return false;
}

enum tt_line_kind tt_dialect_read_raw_event(struct tt_slice text, struct tt_line *line) {
    enum { DIGITS_OF_A_STAMP = 9 };
    tt_slice_skip_blanks(&text);
    for (const char *open = text.start; (open = memchr(open, '[', text.end - open)); open++) {
        struct tt_slice ticks = {.end = tt_back_over_blanks(text.start, open)};
        ticks.start = tt_back_over_digits(text.start, ticks.end);
        /* After a prefix, which may have brackets of its own, only a core's tag will do. */
        bool is_core = open[1] == 'C' && tt_is_digit(open[2]);
        if (ticks.start == ticks.end ||
            (ticks.start > text.start && !(is_core && tt_is_blank(ticks.start[-1]))))
            continue;
        line->message = (struct tt_slice){open, text.end};
        if (!take_tag(&line->message, &line->tag))
            return damaged(line, "the event is cut short");
        return tt_slice_take_u64(&ticks, &line->ticks) ? TT_LINE_RAW_EVENT
                                                       : damaged(line, "the event's time is out of range");
    }
    if (tt_skip_digits(text.start) - text.start >= DIGITS_OF_A_STAMP ||
        (tt_is_digit(*text.start) && tt_slice_find(text, " [C")))
        return damaged(line, "the event is not \"TICKS [CORE] message\"");
    return TT_LINE_OTHER;
}
