/* Adds a file of any kind to a trace. */
#ifndef TT_IMPORT_IMPORT_H
#define TT_IMPORT_IMPORT_H

#include "read/trace.h"

/* Both tell a .ttrace file from text by its content, and return what tt_import_add_text() does. */

/* "-" is stdin. */
int tt_import_add_path(struct tt_trace *trace, const char *path);

/* Takes the descriptor, which may be a pipe, and reads from where it stands. */
int tt_import_add_descriptor(struct tt_trace *trace, int fd, const char *name);

#endif
