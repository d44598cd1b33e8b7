#include "base/new_file.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

static int cannot_write(const char *path, int code) {
    const char *remedy = code == ENOSPC || code == EDQUOT ? "; free some space or choose another path"
                         : code == ENOENT                 ? "; create its folder first"
                         : code == EFBIG                  ? "; raise `ulimit -f`"
                                                          : "";
    return tt_error(code, "cannot write \"%s\": %s%s", path, tt_error_text(code), remedy);
}

/* Moves file->folder and file->name to `path`, which is relative to the present folder. Changes `path`. */
static int step_to(struct tt_new_file *file, char *path) {
    char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (!*name || strlen(name) > NAME_MAX)
        return *name ? -ENAMETOOLONG : -ENOENT;
    memcpy(file->name, name, strlen(name) + 1);
    if (slash)
        slash[1] = '\0';
    int folder = openat(file->folder, slash ? path : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    int status = folder < 0 ? -errno : 0;
    if (file->folder >= 0)
        close(file->folder);
    file->folder = folder;
    return status;
}

/* Apart, so that its buffer is off the stack before any message is made. */
__attribute__((noinline)) static int find_target(struct tt_new_file *file) {
    char path[PATH_MAX];
    size_t size = strlen(file->path) + 1;
    if (size > sizeof path)
        return -ENAMETOOLONG;
    memcpy(path, file->path, size);
    for (int links = 0; links < 40; links++) {
        int status = step_to(file, path);
        if (status)
            return status;
        ssize_t length = readlinkat(file->folder, file->name, path, sizeof path - 1);
        if (length < 0)
            return 0;
        path[length] = '\0';
    }
    return -ELOOP;
}

static int create_temporary(struct tt_new_file *file) {
    static unsigned serial;
    do {
        snprintf(file->temporary, sizeof file->temporary, ".timetrace-%d-%u.tmp", (int)getpid(),
                 __atomic_fetch_add(&serial, 1, __ATOMIC_RELAXED));
        file->fd = openat(file->folder, file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file->fd < 0 && errno == EEXIST);
    return file->fd < 0 ? -errno : 0;
}

bool tt_new_file_names_descriptor(const char *path) {
    return !strncmp(path, "/dev/std", 8) || !strncmp(path, "/dev/fd/", 8) ||
           !strncmp(path, "/proc/self/fd/", 14);
}

int tt_new_file_open(struct tt_new_file *file, const char *path) {
    *file = (struct tt_new_file){.fd = -1, .folder = -1, .path = path};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || tt_new_file_names_descriptor(path))) {
        file->fd = open(path, O_WRONLY | O_CLOEXEC | (S_ISREG(old.st_mode) ? O_APPEND : 0));
        return file->fd < 0 ? cannot_write(path, errno) : 0;
    }
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) && errno == EACCES)
        return cannot_write(path, EACCES);
    file->folder = AT_FDCWD;
    int status = find_target(file);
    if (!status)
        status = create_temporary(file);
    if (status) {
        if (file->folder >= 0)
            close(file->folder);
        return cannot_write(path, -status);
    }
    if (exists)
        fchmod(file->fd, old.st_mode & 0777);
    return 0;
}

void tt_new_file_abandon(struct tt_new_file *file) {
    if (file->fd >= 0)
        close(file->fd);
    if (file->folder >= 0) {
        unlinkat(file->folder, file->temporary, 0);
        close(file->folder);
    }
    file->fd = file->folder = -1;
}

int tt_new_file_finish(struct tt_new_file *file, int status) {
    if (close(file->fd) && errno != EINTR && !status)
        status = -errno;
    file->fd = -1;
    if (!status && file->folder >= 0 && renameat(file->folder, file->temporary, file->folder, file->name))
        status = -errno;
    tt_new_file_abandon(file);
    return status ? cannot_write(file->path, -status) : 0;
}
