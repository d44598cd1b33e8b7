/* Adds a file of any kind to a trace. */
#ifndef TT_IMPORT_IMPORT_H
#define TT_IMPORT_IMPORT_H

#include "read/trace.h"

enum tt_file_content { TT_CONTENT_TEXT, TT_CONTENT_BLOCKS, TT_CONTENT_CORE };

struct tt_opened_file {
    const char *name;
    int fd; /* of a regular file: a copy, if the input was a pipe or UTF-16 */
    enum tt_file_content content;
};

/* "-" is stdin. Returns 0, or -errno with the message set. */
int tt_import_open_path(struct tt_trace *trace, const char *path, struct tt_opened_file *file);

/* Takes the descriptor, which may be a pipe, and reads from where it stands. Returns what
 * tt_import_add_text() does. It is not for a core dump. */
int tt_import_add_descriptor(struct tt_trace *trace, int fd, const char *name);

#endif
