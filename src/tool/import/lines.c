#include "import/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

enum { FIRST_CAPACITY = 64 << 10, ESCAPE = 0x1b };
static const char byte_order_mark[] = "\xef\xbb\xbf";

void tt_lines_seek(struct tt_lines *lines, struct tt_lines_mark mark) {
    lines->next = lines->end = lines->buffer;
    lines->offset = mark.offset;
    lines->number = mark.number;
    lines->needs_care = true;
    lines->is_unterminated = false;
}

void tt_lines_rewind(struct tt_lines *lines) {
    tt_lines_seek(lines, (struct tt_lines_mark){0});
}

void tt_lines_release(struct tt_lines *lines) {
    free(lines->buffer);
    lines->buffer = lines->next = lines->end = NULL;
    lines->capacity = 0;
    lines->needs_care = true;
}

int tt_lines_changed(const struct tt_lines *lines) {
    return tt_error(EIO, "%s: the file was cut short or rewritten while it was being read; try a copy of it",
                    lines->name);
}

/* Moves what is left to the front of a buffer that has room for more. */
static int make_room(struct tt_lines *lines) {
    size_t left = lines->buffer ? lines->end - lines->next : 0;
    if (left)
        memmove(lines->buffer, lines->next, left);
    if (!lines->buffer || left == lines->capacity) {
        size_t capacity = left ? 2 * left : lines->size < FIRST_CAPACITY ? lines->size : FIRST_CAPACITY;
        char *bigger = realloc(lines->buffer, capacity + 1 + TT_SLICE_PADDING);
        if (!bigger)
            return tt_error_no_memory();
        lines->buffer = bigger;
        lines->capacity = capacity;
    }
    lines->next = lines->buffer;
    lines->end = lines->buffer + left;
    return 0;
}

static int refill(struct tt_lines *lines) {
    int status = make_room(lines);
    if (status)
        return status;
    uint64_t room = lines->buffer + lines->capacity - lines->end, left = lines->size - lines->offset;
    ssize_t got = pread(lines->fd, lines->end, room < left ? room : left, lines->offset);
    if (got < 0)
        return tt_error(errno, "cannot read %s: %s", lines->name, tt_error_text(errno));
    if (got == 0)
        return tt_lines_changed(lines);
    lines->end += got;
    memset(lines->end, '\n', 1 + TT_SLICE_PADDING);

    size_t held = lines->end - lines->buffer;
    if (lines->offset == 0)
        lines->separator =
            !memchr(lines->buffer, '\n', held) && memchr(lines->buffer, '\r', held) ? '\r' : '\n';
    lines->offset += got;
    lines->needs_care = held > TT_LINE_LIMIT || memchr(lines->buffer, ESCAPE, held) ||
                        memchr(lines->buffer, byte_order_mark[0], held);
    return 0;
}

/* Returns what follows the ECMA-48 sequence whose ESC is just before `at`. */
static char *skip_sequence(char *at, const char *end) {
    if (at < end && *at == ']') {
        while (at < end && *at != '\a' && *at != ESCAPE)
            at++;
        return at < end && *at == '\a' ? at + 1 : at;
    }
    bool is_control_sequence = at < end && *at == '[';
    at += is_control_sequence;
    while (at < end && *at >= 0x20 && *at < (is_control_sequence ? 0x40 : 0x30))
        at++;
    return at < end && *at >= 0x30 && *at < 0x7f ? at + 1 : at;
}

static char *remove_sequences(char *start, char *end) {
    char *to = memchr(start, ESCAPE, end - start);
    if (!to)
        return end;
    for (char *at = to; at < end;) {
        if (*at == ESCAPE)
            at = skip_sequence(at + 1, end);
        else
            *to++ = *at++;
    }
    *to = '\n';
    return to;
}

static int refuse_long_line(const struct tt_lines *lines) {
    return tt_error(E2BIG, "%s:%" PRIu64 ": the line is longer than the limit of %d bytes; is this a trace?",
                    lines->name, lines->number + 1, TT_LINE_LIMIT);
}

int tt_lines_next_carefully(struct tt_lines *lines, struct tt_slice *line) {
    char *stop;
    for (;;) {
        size_t left = lines->buffer ? lines->end - lines->next : 0;
        stop = left ? memchr(lines->next, lines->separator, left) : NULL;
        if (stop && lines->end - stop > TT_LINES_LOOKAHEAD)
            break;
        if (lines->offset == lines->size) {
            if (!left)
                return 0;
            break;
        }
        if (!stop && left > TT_LINE_LIMIT + 1)
            return refuse_long_line(lines);
        int status = refill(lines);
        if (status)
            return status;
    }
    char *start = lines->next, *end = stop ? stop : lines->end;
    if (end - start > TT_LINE_LIMIT + (end > start && end[-1] == '\r'))
        return refuse_long_line(lines);
    lines->next = stop ? stop + 1 : lines->end;
    lines->is_unterminated = !stop;
    lines->number++;
    *line = (struct tt_slice){start, remove_sequences(start, end)};
    tt_slice_take(line, byte_order_mark);
    while (line->end > line->start && line->end[-1] == '\r')
        line->end--;
    return 1;
}
