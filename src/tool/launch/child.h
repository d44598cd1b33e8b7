/* The command's process: starting it, passing signals on to it, and learning how it ended. */
#ifndef TT_LAUNCH_CHILD_H
#define TT_LAUNCH_CHILD_H

#include <signal.h>
#include <stdbool.h>

#include "timetrace/cpu.h"

struct tt_child {
    pid_t pid;
    int signals; /* a descriptor that is readable when tt_child_attend() has work */
    bool has_ended, has_descendants;
    int exit_status;
    int fatal_signal;                          /* or 0 */
    bool was_told_to_stop, was_told_after_end; /* by a signal to this process */

    bool is_pinned, ignored_children;
    TimeTraceCpuSet cpus;
    sigset_t inherited_mask;
};

/* Makes sure that no file that we open can become stdin, stdout or stderr. */
void tt_child_guard_descriptors(void);

/* Chooses the command's CPUs, and moves this process off them if it has others. Sets the message. */
int tt_child_pin(struct tt_child *child, const char *list);

/* From here on, signals wait to be passed on. Sets the message. */
int tt_child_hold_signals(struct tt_child *child);

/* Sets the message, and `exit_status` as a shell would. */
int tt_child_start(struct tt_child *child, char **command);

/* Passes on signals and reaps processes, without waiting. */
void tt_child_attend(struct tt_child *child);

#endif
