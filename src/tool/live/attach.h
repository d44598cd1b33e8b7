/* An attachment: the pools of one running process, or one live file. Each copy of the library in a process
 * has a pool, and their blocks bear different process ids. Reading neither stops the process nor writes to
 * it.
 *
 *     open -> take all [-> poll, poll, ... -> take all]... -> close
 *
 * A finished block is handed over once. One that is still being filled comes again at each take, and an index
 * (ttrace/index.h) then adds only its new events. One thread at a time may use attachments, since they share
 * the guard of mapping.h. Calls that fail return -errno with the message set. */
#ifndef TT_LIVE_ATTACH_H
#define TT_LIVE_ATTACH_H

#include "live/pools.h"
#include "live/proc.h"

struct tt_attachment {
    tt_foreign_pools pools; /* at least one; their `info` has the name and host */
    bool has_ended; /* as of the last take: the process has exited or called exec. Never set for a path */
    struct tt_proc proc; /* its pid is 0 for a path */
    struct tt_memory memory;
    uint32_t takes;
    char name[]; /* "process 1234", or the path */
};

/* The value of --pid. */
int tt_attach_parse_pid(const char *text, pid_t *pid);

/* Gives -ENODATA for a process that has recorded nothing, which a later try may find otherwise. */
int tt_attach_pid(struct tt_attachment **attachment, pid_t pid);

/* Gives -ENODATA for anything but a live file. */
int tt_attach_path(struct tt_attachment **attachment, const char *path);

/* Hands over all that is new, finished or not, with the sites that it needs. It looks at every block, and for
 * new pools. Returns 0, or the sink's failure. */
int tt_attach_take_all(struct tt_attachment *attachment, struct tt_block_sink *sink);

/* Hands over the blocks that have been finished since, at a cost that follows their number. Call it often, so
 * that busy rings do not wrap; but read the blocks only after the next take, since their sites may be missing
 * until then. `now_ns` is any steady clock. Returns 1 if more is waiting, else 0 or -ENOMEM. */
int tt_attach_poll(struct tt_attachment *attachment, struct tt_block_sink *sink, uint64_t now_ns);

void tt_attach_close(struct tt_attachment *attachment);

#endif
