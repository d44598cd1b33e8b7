/* Opens a .ttrace file, saved or live. */
#ifndef TT_IMPORT_BLOCKS_H
#define TT_IMPORT_BLOCKS_H

#include "read/trace.h"

/* Takes the descriptor, which must be seekable, even on failure. What is damaged or missing becomes a note.
 */
int tt_import_add_blocks(struct tt_trace *trace, int fd, const char *name);

#endif
