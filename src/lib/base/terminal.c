#include "base/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/escape.h"

static bool is_terminal(int fd) {
    const char *kind = getenv("TERM");
    return isatty(fd) && !(kind && strcmp(kind, "dumb") == 0);
}

bool tt_terminal_has_colour(int fd) {
    const char *no_colour = getenv("NO_COLOR");
    return is_terminal(fd) && !(no_colour && *no_colour);
}

/* wcwidth() needs a UTF-8 locale; these ranges cover combining marks, East Asian scripts and emoji. */
static size_t width_of_character(uint32_t code) {
    static const struct {
        uint32_t first, last, width;
    } ranges[] = {{0x300, 0x36f, 0},     {0x200b, 0x200f, 0},  {0xfe00, 0xfe0f, 0}, {0x1100, 0x115f, 2},
                  {0x2e80, 0xa4cf, 2},   {0xac00, 0xd7a3, 2},  {0xf900, 0xfaff, 2}, {0xff00, 0xff60, 2},
                  {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2}};
    for (size_t i = 0; code >= 0x300 && i < sizeof ranges / sizeof *ranges; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].width;
    return 1;
}

/* Returns the width of the character at `*at`, and steps past it. */
static size_t step(const char *text, size_t length, size_t *at) {
    size_t size = tt_utf8_length(text + *at, length - *at);
    uint32_t code = size > 1 ? (unsigned char)text[*at] & 0x7fu >> size : 0;
    for (size_t i = 1; i < size; i++)
        code = code << 6 | (text[*at + i] & 0x3f);
    *at += size ? size : 1;
    return width_of_character(code);
}

size_t tt_terminal_width_of(const char *text, size_t length) {
    size_t width = 0;
    for (size_t at = 0; at < length;)
        width += step(text, length, &at);
    return width;
}

size_t tt_terminal_bytes_within(const char *text, size_t length, size_t width) {
    size_t at = 0;
    for (size_t next = 0, used = 0; at < length && (used += step(text, length, &next)) <= width;)
        at = next;
    return at;
}

size_t tt_terminal_room(const struct tt_output *output) {
    struct winsize size;
    int saved_errno = errno, fd = output->stream ? fileno(output->stream) : output->fd;
    bool is_known = fd >= 0 && ioctl(fd, TIOCGWINSZ, &size) == 0;
    errno = saved_errno;
    return is_known ? size.ws_col : 0;
}

/* The bytes of the next word, or of the words that a pair of backquotes holds together. */
static size_t piece_length(const char *text, size_t room) {
    size_t word = strcspn(text, " ");
    const char *opening = memchr(text, '`', word), *closing = opening ? strchr(opening + 1, '`') : NULL;
    size_t quoted = closing ? (size_t)(closing - text) + strcspn(closing, " ") : word;
    return tt_terminal_width_of(text, quoted) <= room ? quoted : tt_terminal_bytes_within(text, word, room);
}

void tt_terminal_wrap(struct tt_output *output, const char *text, size_t room, size_t indent) {
    enum { WIDEST_CHARACTER = 2 };
    if (room < indent + WIDEST_CHARACTER) {
        tt_output_string(output, text);
        return;
    }
    for (size_t column = indent; *text;) {
        size_t spaces = strspn(text, " "), length = piece_length(text + spaces, room - indent);
        size_t width = tt_terminal_width_of(text + spaces, length);
        if (column + spaces + width > room) {
            tt_output_char(output, '\n');
            tt_output_repeat(output, ' ', indent);
            column = indent;
            text += spaces;
            spaces = 0;
        }
        tt_output_bytes(output, text, spaces + length);
        column += spaces + width;
        text += spaces + length;
    }
}

void tt_progress_update(struct tt_progress *progress, const char *activity, uint64_t done, uint64_t total) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    if (!progress->next_ns)
        progress->next_ns = is_terminal(STDERR_FILENO) ? now + 1000000000 : UINT64_MAX;
    if (now < progress->next_ns)
        return;
    progress->next_ns = now + 100000000;
    progress->shown = true;
    char line[72];
    int length = (int)tt_escape_line_into(line, sizeof line, activity, strlen(activity));
    if (total)
        fprintf(stderr, "\r%.*s %3d%%\033[K", length, line,
                done >= total ? 100 : (int)(100.0 * done / total));
    else
        fprintf(stderr, "\r%.*s\033[K", length, line);
}

void tt_progress_clear(struct tt_progress *progress) {
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
