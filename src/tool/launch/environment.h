/* The TIMETRACE_ variables that the command is given. An option wins over a variable that is already set. */
#ifndef TT_LAUNCH_ENVIRONMENT_H
#define TT_LAUNCH_ENVIRONMENT_H

#include "launch/folder.h"
#include "launch/launch.h"

/* Sets them in this process, and gives the size of a ring. Sets the message. */
int tt_environment_set(const struct tt_launch_options *options, const struct tt_folder *folder,
                       uint64_t *ring_bytes);

#endif
