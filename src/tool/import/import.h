/* Adds a file of any kind to a trace. */
#ifndef TT_IMPORT_IMPORT_H
#define TT_IMPORT_IMPORT_H

#include "read/trace.h"

struct tt_opened_file {
    const char *name;
    int fd;          /* of a regular file: a copy, if the input was a pipe or UTF-16 */
    bool has_blocks; /* else it is text; the content tells which */
};

/* "-" is stdin. Returns 0, or -errno with the message set. */
int tt_import_open_path(struct tt_trace *trace, const char *path, struct tt_opened_file *file);

/* Takes the descriptor, which may be a pipe, and reads from where it stands. Returns what
 * tt_import_add_text() does. */
int tt_import_add_descriptor(struct tt_trace *trace, int fd, const char *name);

#endif
