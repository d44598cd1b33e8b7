#include "launch/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/warn.h"

enum { ENOUGH_BYTES = 4 << 20 };

static uint64_t free_bytes_in(const char *path) {
    struct statvfs system;
    if (statvfs(path, &system))
        return 0;
    /* ramfs, and a tmpfs with no limit, give no size. */
    return system.f_blocks ? (uint64_t)system.f_bavail * system.f_frsize : UINT64_MAX;
}

static bool remove_both_levels(char *path) {
    if (rmdir(path) && errno != ENOENT)
        return false;
    *strrchr(path, '/') = '\0';
    rmdir(path);
    return true;
}

/* A command that root starts may become another user, who must be able to make files here. Nobody can list
 * the outer folder, so only those who were given the inner one's name can find it. */
static int create_in(struct tt_folder *folder, const char *place) {
    char *path = folder->path;
    if (!realpath(place, path))
        return -errno;
    size_t length = strlen(path);
    if (length > PATH_MAX - 100)
        return -ENAMETOOLONG;
    snprintf(path + length, PATH_MAX - length, "/timetrace-%d-XXXXXX", (int)getpid());
    if (!mkdtemp(path))
        return -errno;
    bool is_shared = geteuid() == 0 && chmod(path, 0711) == 0;
    memcpy(path + strlen(path), "/XXXXXX", sizeof "/XXXXXX");
    if (!mkdtemp(path) || (is_shared && chmod(path, 01733)) || !(folder->listing = opendir(path))) {
        int status = -errno;
        remove_both_levels(path);
        return status;
    }
    folder->free_bytes = free_bytes_in(path);
    return 0;
}

int tt_folder_create(struct tt_folder *folder) {
    const char *chosen = getenv("TIMETRACE_LIVE");
    if (chosen && *chosen) {
        int status = create_in(folder, chosen);
        if (!status)
            return 0;
        tt_warn("ignoring TIMETRACE_LIVE=\"%.200s\": `run` needs a folder that it can write in: %s", chosen,
                tt_error_text(-status));
    }
    const char *const places[] = {"/dev/shm", getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < TT_COUNT(places); i++) {
        if (!places[i] || free_bytes_in(places[i]) < ENOUGH_BYTES || create_in(folder, places[i]))
            continue;
        if (i)
            tt_warn("/dev/shm is full or cannot be written, so the live files go in \"%s\"", places[i]);
        return 0;
    }
    return tt_error(ENOSPC, "there is no room for live files in /dev/shm, $XDG_RUNTIME_DIR, $TMPDIR or /tmp; "
                            "free 4 MiB in one, or name a folder in TIMETRACE_LIVE");
}

bool tt_folder_close(struct tt_folder *folder) {
    closedir(folder->listing);
    return !remove_both_levels(folder->path);
}

void tt_folder_remove(struct tt_folder *folder) {
    rewinddir(folder->listing);
    for (struct dirent *entry; (entry = readdir(folder->listing));)
        unlinkat(dirfd(folder->listing), entry->d_name, 0);
    tt_folder_close(folder);
}
