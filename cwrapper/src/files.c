/* Messages, output files and folders.
 *
 * Nothing in this folder may use a hidden symbol of the library that leads to state, tt_error() and tt_warn()
 * included: beside the shared library, that would link in a second recorder. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "PerfUtils/perfutils_detail.h"
#include "base/shield.h"

void tt_perfutils_warn(const char *format, ...) {
    TT_SHIELD_WRITES();
    char text[1024];
    int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *next = text; *next; next++)
        if ((unsigned char)*next < ' ' || *next == 0x7f)
            *next = '?';
    /* fprintf takes 8 KiB of stack for an unbuffered stream. */
    char line[sizeof text + 16];
    snprintf(line, sizeof line, "timetrace: %s\n", text);
    fputs(line, stderr);
    errno = saved_errno;
}

const char *tt_perfutils_cause(void) {
    return strerror(errno ? errno : EIO);
}

/* Up while this thread has a stream from tt_perfutils_open(). */
static __thread struct tt_shield stream_shield;

FILE *tt_perfutils_open(const char *path, const char *mode) {
    stream_shield = tt_shield_raise();
    FILE *stream = path ? fopen(path, mode) : stdout;
    if (!stream)
        tt_perfutils_abandon(NULL, path, tt_perfutils_cause());
    return stream;
}

void tt_perfutils_abandon(FILE *stream, const char *path, const char *cause) {
    tt_perfutils_warn("cannot write %.800s: %s", path ? path : "to stdout", cause);
    if (stream && path)
        fclose(stream);
    tt_shield_lower(&stream_shield);
    pthread_testcancel();
}

void tt_perfutils_close(FILE *stream, const char *path) {
    bool has_failed = ferror(stream);
    if ((path ? fclose(stream) : fflush(stream)) || has_failed) {
        tt_perfutils_abandon(NULL, path, tt_perfutils_cause());
        return;
    }
    tt_shield_lower(&stream_shield);
    pthread_testcancel();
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
