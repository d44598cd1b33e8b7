#include "runtime/destination.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/new_file.h"
#include "runtime/path.h"
#include "runtime/process.h"

/* The path when the setting was made, and the fingerprint of the file that was there. */
static char remembered_path[PATH_MAX];
static uint64_t found_at_first;

/* Those of the last files that this process saved, wherever. */
enum { REMEMBERED_SAVES = 16 };
static uint64_t own_saves[REMEMBERED_SAVES];
static unsigned save_count;

/* 0 for no file, or an empty one. */
static uint64_t fingerprint(const char *path) {
    struct stat file;
    int saved_errno = errno;
    bool is_there = stat(path, &file) == 0 && file.st_size;
    errno = saved_errno;
    if (!is_there)
        return 0;
    uint64_t written_ns = (uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec;
    return (written_ns + file.st_ino * UINT64_C(0x9e3779b97f4a7c15)) | 1;
}

bool tt_destination_is_own_file(char path[PATH_MAX]) {
    struct stat file;
    if (!tt_path_expand(path, tt_process.output, false, 0))
        return true; /* which the caller will find too long */
    if (!*path || strcmp(path, "-") == 0 || tt_new_file_names_descriptor(path))
        return false;
    return stat(path, &file) != 0 || S_ISREG(file.st_mode);
}

void tt_destination_remember(void) {
    tt_path_expand(remembered_path, tt_process.output, false, 0);
    found_at_first = fingerprint(remembered_path);
}

void tt_destination_saved(const char *path) {
    unsigned turn = __atomic_fetch_add(&save_count, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&own_saves[turn % REMEMBERED_SAVES], fingerprint(path), __ATOMIC_RELAXED);
}

static bool is_replaceable(uint64_t file) {
    for (int i = 0; i < REMEMBERED_SAVES; i++)
        if (file == __atomic_load_n(&own_saves[i], __ATOMIC_RELAXED))
            return true;
    return file == found_at_first;
}

enum tt_destination_state tt_destination_state(const char *path) {
    uint64_t found = fingerprint(path);
    if (!found)
        return TT_DESTINATION_VACANT;
    /* Any other path has a pid or a serial number in it, and so is this process's alone. */
    bool is_new = strcmp(path, remembered_path) == 0 && !is_replaceable(found);
    return is_new ? TT_DESTINATION_ANOTHERS : TT_DESTINATION_OLD;
}
