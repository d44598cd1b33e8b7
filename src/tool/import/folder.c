#include "import/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "live/elf_core.h"
#include "read/source.h"
#include "ttrace/saved.h"

/* Text is known only by how it starts, so that a large log beside the traces is not read through. */
static bool starts_as_trace(const char *head, size_t size) {
    static const char *const signs[] = {"CYCLES_PER_SECOND", "cpu_khz:", " ns (+", " us (+"};
    if (tt_ttrace_is_one(head, size) || tt_elf_is_core(head, size))
        return true;
    for (size_t i = 0; i < TT_COUNT(signs); i++)
        if (!memchr(head, '\0', size) && memmem(head, size, signs[i], strlen(signs[i])))
            return true;
    return false;
}

/* One that cannot be opened is taken, so that the reason is given. */
static bool is_trace(const char *path) {
    struct stat file;
    if (stat(path, &file) || !S_ISREG(file.st_mode))
        return false;
    char head[1024];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strstr(path, ".ttrace") != NULL;
    ssize_t size = read(fd, head, sizeof head);
    close(fd);
    return size > 0 && starts_as_trace(head, size);
}

/* Takes the text. */
static int append(tt_paths *paths, char *path) {
    if (!path || !tt_array_reserve(paths, paths->count + 1)) {
        free(path);
        return tt_error_no_memory();
    }
    paths->items[paths->count++] = path;
    return 0;
}

/* A file that is still being saved is hidden. */
static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int add_entries(tt_paths *paths, const char *folder, struct dirent **entries, int count,
                       struct tt_trace *trace) {
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/", *first_other = NULL;
    int others = 0;
    for (int i = 0; i < count; i++) {
        char *path;
        if (asprintf(&path, "%s%s%s", folder, slash, entries[i]->d_name) < 0)
            return tt_error_no_memory();
        if (!is_trace(path)) {
            first_other = others++ ? first_other : entries[i]->d_name;
            free(path);
        } else if (append(paths, path)) {
            return -ENOMEM;
        }
    }
    if (others == count)
        return tt_error(ENOENT, "%s is a folder with no traces directly in it", folder);
    if (!others || !trace)
        return 0;
    return others == 1
               ? tt_trace_note(trace, TT_NOTE_INFO, "in %s, passed over %s, which does not look like a trace",
                               folder, first_other)
               : tt_trace_note(trace, TT_NOTE_INFO,
                               "in %s, passed over %s and %d more that do not look like traces", folder,
                               first_other, others - 1);
}

int tt_paths_add(tt_paths *paths, const char *path, struct tt_trace *trace) {
    struct stat file;
    if (strcmp(path, "-") == 0 || stat(path, &file) || !S_ISDIR(file.st_mode))
        return append(paths, strdup(path));
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        return tt_error(errno, "cannot read the folder %s: %s", path, tt_error_text(errno));
    int status = add_entries(paths, path, entries, count, trace);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}

void tt_paths_free(tt_paths *paths) {
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
}
