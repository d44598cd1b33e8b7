/* What a descriptor stands for, in words. */
#ifndef TT_WAITS_DESCRIPTORS_H
#define TT_WAITS_DESCRIPTORS_H

#include <stddef.h>

#include "format/waits.h"

/* Gives a path, "socket to 10.0.0.1:5432", "pipe:[1234]" or "descriptor 5", unterminated, and returns its
 * length. It opens nothing, and is no cancellation point. */
size_t tt_descriptor_name(int fd, char name[TT_WAIT_MOST_TEXT]);

#endif
