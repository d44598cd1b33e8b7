#include "sample/code_files.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"

enum { MOST_OPEN = 128 };

struct key {
    struct tt_file_identity identity;
    char path[PATH_MAX];
};

static bool is_file(const char *path) {
    static const char *const others[] = {"//anon", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV"};
    for (size_t i = 0; i < TT_COUNT(others); i++)
        if (strncmp(path, others[i], strlen(others[i])) == 0)
            return false;
    return path[0] == '/' || strcmp(path, "[vdso]") == 0;
}

/* A file with no build id is known by its inode, if it has not changed since it was mapped. */
static bool has_identity(const struct tt_code_file *file, const char *source) {
    struct stat facts;
    if (file->identity.build_id_size || file->path[0] != '/')
        return true;
    return stat(source, &facts) ||
           (facts.st_ino == file->identity.inode &&
            facts.st_ctim.tv_sec * INT64_C(1000000000) + facts.st_ctim.tv_nsec <= file->mapped_wall_ns);
}

/* Whether a new mapping with its path and identity is of the same contents. */
static bool is_current(const struct tt_code_file *file) {
    return !file->path || has_identity(file, file->path);
}

struct tt_code_file *tt_code_file_find(struct tt_code_files *files, const char *path,
                                       const struct tt_file_identity *identity, int64_t mapped_wall_ns) {
    static const char deleted[] = " (deleted)";
    struct key key;
    size_t length = is_file(path) ? strnlen(path, sizeof key.path) : 0;
    if (length >= sizeof deleted && strcmp(path + length - strlen(deleted), deleted) == 0)
        length -= strlen(deleted);
    key.identity = length ? *identity : (struct tt_file_identity){0};
    memcpy(key.path, path, length);
    int index = tt_intern_add(&files->keys, &key, offsetof(struct key, path) + length);
    struct tt_code_file **latest = index < 0 ? NULL : tt_array_at(&files->by_key, index);
    if (latest && *latest && is_current(*latest))
        return *latest;
    struct tt_code_file *file =
        latest && tt_array_reserve(&files->all, files->all.count + 1) ? malloc(sizeof *file) : NULL;
    if (!file)
        return NULL;
    *file = (struct tt_code_file){length ? files->keys.keys.items[index].bytes + offsetof(struct key, path)
                                         : NULL,
                                  key.identity, .mapped_wall_ns = mapped_wall_ns};
    return *latest = files->all.items[files->all.count++] = file;
}

static void close_file(struct tt_code_files *files, struct tt_code_file *file) {
    files->open_count -= !!file->binary;
    tt_binary_close(file->binary);
    file->binary = NULL;
}

static void close_least_used(struct tt_code_files *files) {
    struct tt_code_file *oldest = NULL;
    for (size_t i = 0; i < files->all.count; i++)
        if (files->all.items[i]->binary && (!oldest || files->all.items[i]->last_use < oldest->last_use))
            oldest = files->all.items[i];
    if (oldest)
        close_file(files, oldest);
}

static int open_from(struct tt_code_file *file, const char *source) {
    if (!has_identity(file, source))
        return tt_error(ESTALE, "%s is no longer the file that ran", file->path);
    return tt_binary_open_from(&file->binary, source, file->path, file->identity.build_id,
                               file->identity.build_id_size);
}

/* While the process lives, /proc reaches a file in its own mount namespace, and a program that was replaced.
 */
static bool open_through_process(struct tt_code_file *file, uint32_t tid) {
    char source[PATH_MAX + 32];
    snprintf(source, sizeof source, "/proc/%u/root%s", tid, file->path);
    if (open_from(file, source) == 0)
        return true;
    snprintf(source, sizeof source, "/proc/%u/exe", tid);
    return open_from(file, source) == 0;
}

struct tt_binary *tt_code_file_open(struct tt_code_files *files, struct tt_code_file *file, uint32_t tid) {
    file->last_use = ++files->uses;
    if (file->binary || file->is_unreadable || !file->path)
        return file->binary;
    if (files->open_count == MOST_OPEN)
        close_least_used(files);
    if (open_from(file, file->path)) {
        if (!files->unreadable_count)
            snprintf(files->first_problem, sizeof files->first_problem, "%s", TimeTrace_errorMessage());
        file->is_unreadable = file->path[0] != '/' || !open_through_process(file, tid);
    }
    files->unreadable_count += file->is_unreadable;
    files->open_count += !file->is_unreadable;
    return file->binary;
}

struct tt_binary *tt_code_file_check(struct tt_code_files *files, struct tt_code_file *file, uint32_t tid) {
    if (tt_binary_has_changed(file->binary))
        close_file(files, file);
    return tt_code_file_open(files, file, tid);
}

void tt_code_files_free(struct tt_code_files *files) {
    for (size_t i = 0; i < files->all.count; i++) {
        close_file(files, files->all.items[i]);
        tt_map_free(&files->all.items[i]->named);
        free(files->all.items[i]);
    }
    free(files->all.items);
    free(files->by_key.items);
    tt_intern_free(&files->keys);
}
