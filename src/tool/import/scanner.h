/* Reads a text trace from its first line to its last, and stops at each event. */
#ifndef TT_IMPORT_SCANNER_H
#define TT_IMPORT_SCANNER_H

#include "import/backwards.h"
#include "import/segments.h"
#include "import/threads.h"

enum { TT_SCANNER_MOST_WARNINGS = 20, TT_SCANNER_MOST_LOSSES = 100 };

struct tt_scanner {
    struct tt_lines lines;
    struct tt_backwards backwards; /* while it is active, it gives the lines */
    struct tt_text_threads threads;
    struct tt_segments segments;

    /* Unlike a gap note, a break is a gap for every thread. */
    uint64_t breaks, last_new_trace;
    bool is_after_break;
    bool has_counters;
    uint64_t last_unusual_line; /* the next is then likely to be unusual too */

    /* From the first reading. */
    uint64_t damaged_lines, first_damaged_line, losses;
    const char *first_problem;
    bool says_it_is_empty;
};

void tt_scanner_rewind(struct tt_scanner *scanner);

/* Frees the buffers. Rewinding makes the scanner usable again. */
void tt_scanner_release(struct tt_scanner *scanner);

/* Returns 1 with the event's time, thread, arguments, gap, flags and overhead; 0 at the end; or -errno. Times
 * are on the file's own timeline. */
int tt_scanner_next(struct tt_scanner *scanner, struct tt_event *event);

/* For the first reading: passes over and counts the events ahead that can tell it nothing new, up to the end
 * of the buffer. */
uint64_t tt_scanner_skip_plain_events(struct tt_scanner *scanner);

/* Acts on one of our "# keyword" lines. Returns 1 if it was one, 0 if not, or -errno. */
int tt_scanner_read_note(struct tt_scanner *scanner, struct tt_slice text);

#endif
