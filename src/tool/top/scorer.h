/* Puts one cursor's events on a board. It holds all that refers to the trace, and uses the marks of the
 * cursor's spans and requests. */
#ifndef TT_TOP_SCORER_H
#define TT_TOP_SCORER_H

#include "analyze/names.h"
#include "read/cursor.h"
#include "top/scoreboard.h"

struct tt_scorer {
    struct tt_scoreboard *board;
    struct tt_cursor *cursor;
    tt_time offset;        /* from the trace's times to the board's */
    tt_time counted_until; /* on the board: what ended by then is on it already; -1 at first */
    bool counts_losses;    /* off while the past is read, where rings that have wrapped are no news */

    struct tt_names names;
    TT_ARRAY(struct tt_scoreboard_row *) rows; /* by name, and then whether it is a request's */
    TT_ARRAY(struct tt_trail) thread_trails;   /* used only if the program has no requests */
    TT_ARRAY(struct tt_trail) request_trails;  /* a request's mark is its place, plus one */
    TT_ARRAY(size_t) free_trails;
};

/* What to start a cursor with. The turns of event loops stand in where there are neither requests nor spans.
 */
unsigned tt_scorer_cursor_options(const struct tt_trace *trace);

/* These return 0, or -errno with the message set. Close it either way; a zeroed one may be closed too. */
int tt_scorer_open(struct tt_scorer *scorer, struct tt_scoreboard *board, struct tt_cursor *cursor);

/* Call it before the first reading: the figures then start where every thread's history is whole. */
void tt_scorer_find_start(struct tt_scorer *scorer);

/* Reads to the cursor's end, and moves the board's `now` up to the last event. */
int tt_scorer_read(struct tt_scorer *scorer);

/* How many things it and its trace hold that nothing will free: threads, sites, names and open requests. */
size_t tt_scorer_burden(const struct tt_scorer *scorer);

void tt_scorer_close(struct tt_scorer *scorer);

#endif
