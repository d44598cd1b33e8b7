#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/shield.h"

static ssize_t read_text(const char *path, char *text, size_t size, bool wants_end) {
    TT_HOLD_CANCELLATION();
    text[0] = '\0';
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    size_t length = 0;
    ssize_t got;
    while ((got = read(fd, text + length, size - 1 - length)) > 0 || (got < 0 && errno == EINTR)) {
        length += got > 0 ? (size_t)got : 0;
        if (wants_end && length == size - 1) {
            memmove(text, text + length - length / 2, length / 2);
            length /= 2;
        }
    }
    int error = got < 0 ? errno : 0;
    close(fd);
    while (length && (text[length - 1] == '\n' || text[length - 1] == ' '))
        length--;
    text[length] = '\0';
    return error ? -error : (ssize_t)length;
}

ssize_t tt_file_read_text(const char *path, char *text, size_t size) {
    return read_text(path, text, size, false);
}

ssize_t tt_file_read_end(const char *path, char *text, size_t size) {
    return read_text(path, text, size, true);
}

static bool at_size_limit(int fd) {
    struct rlimit limit;
    struct stat status;
    if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return false;
    if (fstat(fd, &status) || !S_ISREG(status.st_mode))
        return false;
    off_t position = fcntl(fd, F_GETFL) & O_APPEND ? status.st_size : lseek(fd, 0, SEEK_CUR);
    return (rlim_t)position >= limit.rlim_cur;
}

int tt_file_write_all(int fd, const void *data, size_t size) {
    for (const char *next = data; size;) {
        if (at_size_limit(fd))
            return -EFBIG;
        ssize_t written = write(fd, next, size);
        if (written < 0 && errno != EINTR)
            return -errno;
        if (written > 0) {
            next += written;
            size -= written;
        }
    }
    return 0;
}
