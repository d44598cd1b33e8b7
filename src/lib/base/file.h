/* Reading small files, and writing to descriptors. Safe in a signal handler. */
#ifndef TT_BASE_FILE_H
#define TT_BASE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Reads up to size - 1 bytes of a file such as those in sysfs, drops trailing white space and terminates the
 * text. Returns its length or -errno, and sets no message. */
ssize_t tt_file_read_text(const char *path, char *text, size_t size);

/* The same, but of a file that does not fit it keeps the end: at least half of `size`, less one. */
ssize_t tt_file_read_end(const char *path, char *text, size_t size);

/* Returns 0 or -errno, and sets no message. A file-size limit gives -EFBIG rather than SIGXFSZ. */
int tt_file_write_all(int fd, const void *data, size_t size);

#endif
