/* Files that appear whole or not at all. Safe in a signal handler. */
#ifndef TT_BASE_NEW_FILE_H
#define TT_BASE_NEW_FILE_H

#include <limits.h>
#include <stdbool.h>

/* A file that takes the place of `path` only when committed. Devices and pipes are written directly, and a
 * symbolic link is followed. */
struct tt_new_file {
    int fd;
    int folder; /* -1 when written directly */
    const char *path;
    char name[NAME_MAX + 1];
    char temporary[48];
};

/* /dev/stdout and the like may lead to a regular file, which the shell has open and must not be replaced. */
bool tt_new_file_names_descriptor(const char *path);

/* `path` must outlast the file. These set the error message. */
int tt_new_file_open(struct tt_new_file *file, const char *path);

/* Closes the file. With `status` 0 it is put in place; with -errno, from a write, it is removed and the
 * message says that `path` could not be written. */
int tt_new_file_finish(struct tt_new_file *file, int status);

/* Closes and removes the file, and leaves the error message alone. */
void tt_new_file_abandon(struct tt_new_file *file);

#endif
