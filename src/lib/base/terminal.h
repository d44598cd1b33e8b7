/* What only a terminal gets: colour and a progress line. */
#ifndef TT_BASE_TERMINAL_H
#define TT_BASE_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool tt_terminal_has_colour(int fd);

/* The columns that escaped UTF-8 text takes. */
size_t tt_terminal_width_of(const char *text, size_t length);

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
