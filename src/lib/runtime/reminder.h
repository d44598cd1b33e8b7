/* The `output` file is written at exit, which exec(), daemon(), _exit() and a fatal signal all skip. So from
 * its first event until then, a process keeps a reminder beside that file: a trace with no events, and a note
 * of what is missing. One with a live file needs none. Call these with the process's lock. Safe in a signal
 * handler. */
#ifndef TT_RUNTIME_REMINDER_H
#define TT_RUNTIME_REMINDER_H

/* It stands before the extension of a reminder's name. */
#define TT_REMINDER_WORD "unsaved"

/* Leaves a reminder for the present setting, in place of any earlier one. A failure is silent, since the
 * `output` file will then fail too, and say why. */
void tt_reminder_leave(void);

/* Does nothing to one that a parent process left. */
void tt_reminder_remove(void);

#endif
