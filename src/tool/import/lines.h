/* The lines of a file, without their line breaks, byte-order marks or a terminal's colour codes. The file is
 * read rather than mapped, so that cutting it short meanwhile is an error and not a crash. */
#ifndef TT_IMPORT_LINES_H
#define TT_IMPORT_LINES_H

#include "import/slice.h"

enum { TT_LINE_LIMIT = 1 << 20, TT_LINES_LOOKAHEAD = 16 };

struct tt_lines {
    char *next,
        *end; /* what is left in the buffer: at least TT_LINES_LOOKAHEAD bytes, if the file has them */
    char separator;
    bool needs_care; /* the buffer may hold something to remove, or a line past the limit */
    bool is_unterminated;
    uint64_t number; /* of the last line given, from 1 */
    uint64_t offset, size;
    char *buffer;
    size_t capacity;
    int fd;
    const char *name;
};

/* Goes to the first line. Set fd, name and size, and zero the rest, before the first call. */
void tt_lines_rewind(struct tt_lines *lines);

/* A place between two lines. */
struct tt_lines_mark {
    uint64_t offset, number;
};

static inline struct tt_lines_mark tt_lines_tell(const struct tt_lines *lines) {
    return (struct tt_lines_mark){lines->offset - (lines->end - lines->next), lines->number};
}

void tt_lines_seek(struct tt_lines *lines, struct tt_lines_mark mark);

/* Frees the buffer. Rewinding makes the lines usable again. */
void tt_lines_release(struct tt_lines *lines);

/* Sets the message and returns -errno. */
int tt_lines_changed(const struct tt_lines *lines);

int tt_lines_next_carefully(struct tt_lines *lines, struct tt_slice *line);

/* Gives the next line without moving on, and returns where the one after it starts; or returns NULL if the
 * line needs care. */
static inline char *tt_lines_peek(const struct tt_lines *lines, struct tt_slice *line) {
    char *stop = lines->needs_care ? NULL : memchr(lines->next, lines->separator, lines->end - lines->next);
    if (__builtin_expect(!stop || lines->end - stop <= TT_LINES_LOOKAHEAD, 0))
        return NULL;
    *line = (struct tt_slice){lines->next, stop};
    while (line->end > line->start && line->end[-1] == '\r')
        line->end--;
    return stop + 1;
}

/* Returns 1 with a line that is valid until the next call, 0 at the end, or -errno with the message set. */
static inline int tt_lines_next(struct tt_lines *lines, struct tt_slice *line) {
    char *next = tt_lines_peek(lines, line);
    if (!next)
        return tt_lines_next_carefully(lines, line);
    lines->next = next;
    lines->number++;
    return 1;
}

#endif
