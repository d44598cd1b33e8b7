/* A running process, as /proc shows it. Its folder stays open, so no later process with the same pid is ever
 * taken for it. */
#ifndef TT_LIVE_PROC_H
#define TT_LIVE_PROC_H

#include <sys/types.h>

#include "live/memory.h"

struct tt_proc {
    int folder;
    pid_t pid;     /* as it was asked for */
    pid_t own_pid; /* as the process knows itself, in its pid namespace */
    int refusal;   /* the errno of opening its memory, or 0 */
};

/* Opens the memory too if that is allowed, since a live file can be read without it. These return 0, or
 * -errno with the message set. Close both either way. */
int tt_proc_open(struct tt_proc *proc, struct tt_memory *memory, pid_t pid);
int tt_proc_list_regions(const struct tt_proc *proc, struct tt_memory *memory);

/* Says why the process's memory is closed to us, and what would open it. */
int tt_proc_explain_refusal(const struct tt_proc *proc, int code);

/* Opens the regular file behind a region, even in another mount namespace. Returns -1 if it cannot. */
int tt_proc_open_file(const struct tt_proc *proc, const struct tt_region *region);

void tt_proc_close(struct tt_proc *proc);

#endif
