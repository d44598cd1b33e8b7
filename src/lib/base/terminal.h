/* What only a terminal gets: colour, lines that fit, and a progress line. */
#ifndef TT_BASE_TERMINAL_H
#define TT_BASE_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/output.h"

bool tt_terminal_has_colour(int fd);

/* The columns that escaped UTF-8 text takes. */
size_t tt_terminal_width_of(const char *text, size_t length);

/* How many of its bytes, in whole characters, take at most `width` columns. */
size_t tt_terminal_bytes_within(const char *text, size_t length, size_t width);

/* The width of the terminal that the output goes to; 0 if it goes elsewhere, or that is unknown. */
size_t tt_terminal_room(const struct tt_output *output);

/* Writes escaped text from column `indent`, and goes on in that column of the next line where it would pass
 * `room`, if that is not 0. It breaks between words, but keeps `a command` whole if a line can hold it. */
void tt_terminal_wrap(struct tt_output *output, const char *text, size_t room, size_t indent);

/* A line on stderr that is redrawn ten times a second, from a second after the first update. A zeroed one is
 * ready for use. */
struct tt_progress {
    uint64_t next_ns;
    bool shown;
};

/* With a total of 0 only the activity is shown. It reads the clock, so keep it out of the innermost loop. */
void tt_progress_update(struct tt_progress *progress, const char *activity, uint64_t done, uint64_t total);

/* Erases the line. Call it before writing anything else to the terminal. */
void tt_progress_clear(struct tt_progress *progress);

#endif
