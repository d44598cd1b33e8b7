/* Messages, output files and folders.
 *
 * Nothing in this folder may use a hidden symbol of the library that leads to state, tt_error() and tt_warn()
 * included: beside the shared library, that would link in a second recorder. */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "PerfUtils/perfutils_detail.h"
#include "base/warn.h"

void tt_perfutils_warn(const char *format, ...) {
    char text[1024];
    int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *next = text; *next; next++)
        if ((unsigned char)*next < ' ' || *next == 0x7f)
            *next = '?';
    fprintf(stderr, "timetrace: %s\n", text);
    errno = saved_errno;
}

const char *tt_perfutils_cause(void) {
    return strerror(errno ? errno : EIO);
}

static void warn_unwritten(const char *path) {
    tt_perfutils_warn("cannot write %.800s: %s", path ? path : "to stdout", tt_perfutils_cause());
}

FILE *tt_perfutils_open(const char *path, const char *mode) {
    FILE *stream = path ? fopen(path, mode) : stdout;
    if (!stream)
        warn_unwritten(path);
    return stream;
}

void tt_perfutils_close(FILE *stream, const char *path) {
    bool has_failed = ferror(stream);
    if ((path ? fclose(stream) : fflush(stream)) || has_failed)
        warn_unwritten(path);
}

static int make_folder(const char *path, mode_t mode) {
    struct stat old;
    if (stat(path, &old) != 0) {
        if (mkdir(path, mode) == 0)
            return 0;
        /* Another process may have made it meanwhile. */
        if (errno != EEXIST || stat(path, &old) != 0)
            return -1;
    }
    if (S_ISDIR(old.st_mode))
        return 0;
    errno = ENOTDIR;
    return -1;
}

int tt_perfutils_make_folders(const char *path, mode_t mode, bool only_parents) {
    char part[PATH_MAX] = "";
    if (strlen(path) >= sizeof part) {
        errno = ENAMETOOLONG;
        return -1;
    }
    for (size_t i = 0; path[i]; i++) {
        if (i && path[i] == '/' && make_folder(part, mode))
            return -1;
        part[i] = path[i];
    }
    return only_parents ? 0 : make_folder(path, mode);
}
