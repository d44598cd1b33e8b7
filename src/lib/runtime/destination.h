/* What is at the `output` setting's path. Processes that inherit the setting share that path, so each
 * remembers the file that it found there, to tell an earlier run's trace from one that another process has
 * written since. Safe in a signal handler. */
#ifndef TT_RUNTIME_DESTINATION_H
#define TT_RUNTIME_DESTINATION_H

#include <limits.h>
#include <stdbool.h>

/* False for no setting, stdout, a device and a pipe, which keep their name in every process. Leaves that name
 * in `path`. */
bool tt_destination_is_own_file(char path[PATH_MAX]);

/* When the setting changes, with the process's lock. */
void tt_destination_remember(void);

/* Tells of a file that this process has saved, in case it is that one. */
void tt_destination_saved(const char *path);

/* Call it with the process's lock. */
enum tt_destination_state { TT_DESTINATION_VACANT, TT_DESTINATION_OLD, TT_DESTINATION_ANOTHERS };
enum tt_destination_state tt_destination_state(const char *path);

#endif
