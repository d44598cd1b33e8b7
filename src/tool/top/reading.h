/* One reading of a running process: its pools, and a trace of them that holds only the latest blocks.
 *
 *     open -> [gather...] take -> read the cursor to its end -> [gather...] take -> ...
 *
 * Calls that fail return -errno with the message set. */
#ifndef TT_TOP_READING_H
#define TT_TOP_READING_H

#include "live/attach.h"
#include "read/cursor.h"
#include "top/horizon.h"
#include "ttrace/copies.h"

struct tt_reading {
    struct tt_attachment *attachment;
    struct tt_horizon horizon;
    struct tt_copies *copies;
    struct tt_trace *trace;
    struct tt_cursor *cursor; /* NULL until a take finds an event */
    unsigned cursor_options;

    /* As of the last take. */
    bool has_ended;
    struct tt_anchor moment; /* its horizon, unless the process has ended */
};

/* By path, if that is not NULL; -ENODATA then means that it is no live file. Close it either way. */
int tt_reading_open(struct tt_reading *reading, pid_t pid, const char *path);

/* Copies finished blocks before their rings reuse them. Returns 1 if more is waiting, else 0 or -errno. */
int tt_reading_gather(struct tt_reading *reading, uint64_t now_ns);

/* Lets go of what was read, and gives the cursor all that was recorded until now. */
int tt_reading_take(struct tt_reading *reading);

/* Where a stamp of the process lies on the trace's timeline. There must be a cursor. */
tt_time tt_reading_time(const struct tt_reading *reading, uint64_t ticks);

/* By the recorder, for lack of room. */
uint64_t tt_reading_dropped_events(const struct tt_reading *reading);

void tt_reading_close(struct tt_reading *reading);

#endif
