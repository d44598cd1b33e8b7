/* Has the command's processes load the hooks of --waits. */
#ifndef TT_LAUNCH_PRELOAD_H
#define TT_LAUNCH_PRELOAD_H

#include <limits.h>

#include "launch/folder.h"
#include "launch/result.h"

/* Finds the hooks by where this command is: beside it in a build, or in its prefix. Returns 0, or -ENOENT
 * with the message set. */
int tt_preload_find(char path[PATH_MAX]);

/* Sets the environment. Whatever stands in the way is noted in the result, and the run goes on without waits.
 * Returns 0 or -ENOMEM. */
int tt_preload_set(const char *command, const struct tt_folder *folder, struct tt_result *result);

#endif
