/* A copy, in a file with no name, of input that can be read only once or that is in another encoding. */
#ifndef TT_IMPORT_SPOOL_H
#define TT_IMPORT_SPOOL_H

#include <sys/types.h>

#include "read/trace.h"

enum tt_encoding { TT_ENCODING_BINARY, TT_ENCODING_UTF8, TT_ENCODING_UTF16_LITTLE, TT_ENCODING_UTF16_BIG };

struct tt_spool_input {
    int fd;
    const char *name;
    enum tt_encoding encoding;
    const char *head; /* what was read from it already */
    size_t head_size;
    bool has_ended;
};

/* Reads until the buffer is full or the input ends. Returns the bytes read, or -errno with the message set.
 */
ssize_t tt_spool_read(int fd, const char *name, char *buffer, size_t size);

/* For other copies: an empty file, and the error for one that cannot be written. Both return -errno with the
 * message set. */
int tt_spool_open_unnamed(const char *name);
int tt_spool_failure(const char *name, int code);

/* Returns the copy's descriptor, or -errno with the message set. Text becomes UTF-8, and its copy ends in the
 * first line that is past the limit. */
int tt_spool(struct tt_trace *trace, const struct tt_spool_input *input);

#endif
