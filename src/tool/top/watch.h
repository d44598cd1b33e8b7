/* Keeps a board up to date with a running process, in memory that does not grow with time.
 *
 * A reading lets go of blocks as it goes, but its trace keeps every thread, site and name that it has met,
 * and its cursor every request that never ends. Once those have piled up, a new reading takes over. It starts
 * from what the rings still hold, so what was open stays open, and the board counts nothing twice.
 *
 * Calls that fail return -errno with the message set. */
#ifndef TT_TOP_WATCH_H
#define TT_TOP_WATCH_H

#include "top/reading.h"
#include "top/scorer.h"

struct tt_watch {
    struct tt_scoreboard board;
    size_t slack; /* how far the scorer's burden may grow beyond twice its first */

    pid_t pid;
    const char *path;
    struct tt_reading *reading; /* NULL for a saved trace */
    struct tt_scorer scorer;
    size_t first_burden;
    uint64_t next_take_ns;
    uint64_t renewals;
};

/* Follows the live file at `path`, or if that is NULL, the process. -ENODATA for a path means that it is no
 * live file. Close it either way. */
int tt_watch_open(struct tt_watch *watch, pid_t pid, const char *path);

/* Shows the end of a trace that no longer changes. The cursor is not needed afterwards. */
int tt_watch_open_saved(struct tt_watch *watch, struct tt_cursor *cursor, const char *name);

/* Brings the board up to this moment. */
int tt_watch_update(struct tt_watch *watch);

/* Keeps up with the rings. Returns the milliseconds until it should be called again, or -errno. */
int tt_watch_poll(struct tt_watch *watch);

void tt_watch_close(struct tt_watch *watch);

#endif
