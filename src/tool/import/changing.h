/* A bounded file that `run` is still overwriting. It is read from a copy, since a reader fetches each block
 * more than once, and must never hold the writer up. */
#ifndef TT_IMPORT_CHANGING_H
#define TT_IMPORT_CHANGING_H

#include <sys/types.h>

#include "read/trace.h"

bool tt_changing_is_so(int fd);

/* Returns the descriptor of a copy that has no name, and gives its size; or -errno with the message set. */
int tt_changing_copy(struct tt_trace *trace, int fd, const char *name, off_t *size);

#endif
