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

/* wcwidth() needs a UTF-8 locale. The wide ranges hold all that Unicode 14 calls wide or fullwidth, in order.
 */
static size_t width_of_character(uint32_t code) {
    static const struct {
        uint32_t first, last;
    } wide[] = {
        {0x1100, 0x115f},   {0x231a, 0x231b},   {0x2329, 0x232a},   {0x23e9, 0x23ec},   {0x23f0, 0x23f0},
        {0x23f3, 0x23f3},   {0x25fd, 0x25fe},   {0x2614, 0x2615},   {0x2648, 0x2653},   {0x267f, 0x267f},
        {0x2693, 0x2693},   {0x26a1, 0x26a1},   {0x26aa, 0x26ab},   {0x26bd, 0x26be},   {0x26c4, 0x26c5},
        {0x26ce, 0x26ce},   {0x26d4, 0x26d4},   {0x26ea, 0x26ea},   {0x26f2, 0x26f3},   {0x26f5, 0x26f5},
        {0x26fa, 0x26fa},   {0x26fd, 0x26fd},   {0x2705, 0x2705},   {0x270a, 0x270b},   {0x2728, 0x2728},
        {0x274c, 0x274c},   {0x274e, 0x274e},   {0x2753, 0x2755},   {0x2757, 0x2757},   {0x2795, 0x2797},
        {0x27b0, 0x27b0},   {0x27bf, 0x27bf},   {0x2b1b, 0x2b1c},   {0x2b50, 0x2b50},   {0x2b55, 0x2b55},
        {0x2e80, 0xa4cf},   {0xa960, 0xa97c},   {0xac00, 0xd7a3},   {0xf900, 0xfaff},   {0xfe10, 0xfe19},
        {0xfe30, 0xfe6b},   {0xff00, 0xff60},   {0xffe0, 0xffe6},   {0x16fe0, 0x1b2fb}, {0x1f004, 0x1f004},
        {0x1f0cf, 0x1f0cf}, {0x1f18e, 0x1f18e}, {0x1f191, 0x1f19a}, {0x1f200, 0x1faff}, {0x20000, 0x3fffd}};
    if ((code >= 0x300 && code <= 0x36f) || (code >= 0x200b && code <= 0x200f) ||
        (code >= 0xfe00 && code <= 0xfe0f))
        return 0;
    for (size_t i = 0; i < sizeof wide / sizeof *wide && code >= wide[i].first; i++)
        if (code <= wide[i].last)
            return 2;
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
