#include "benchmarks/files.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"
#include "base/parse.h"

enum { MOST_BYTES = 1 << 30, CHUNK = 1 << 16 };

static bool is_folder(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* Stops at the first result that is not 0, and returns it. */
static int visit_files(const char *path, int (*visit)(void *context, const char *path), void *context) {
    if (!is_folder(path))
        return visit(context, path);
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort), status = 0;
    if (count < 0)
        return tt_error(errno, "cannot read the folder %s: %s", path, tt_error_text(errno));
    for (int i = 0; i < count; i++) {
        char file[PATH_MAX + NAME_MAX + 2];
        snprintf(file, sizeof file, "%s/%s", path, entries[i]->d_name);
        status = status ? status : visit(context, file);
        free(entries[i]);
    }
    free(entries);
    return count ? status : tt_error(ENOENT, "the folder %s holds no results", path);
}

/* A text trace may be among JSON log lines, so a brace alone is not enough. */
static int is_results(void *unused, const char *path) {
    (void)unused;
    char head[256];
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        tt_file_read_text(path, head, sizeof head) < 0)
        return false;
    const char *extension = strrchr(path, '.'), *at = head + strspn(head, "\xef\xbb\xbf \t\r\n");
    bool is_named = extension && tt_parse_is_word(extension, ".json");
    if (*at != '{')
        return is_named && (!*at || *at == '[' || (unsigned char)*at >= 0xfe);
    at += 1 + strspn(at + 1, " \t\r\n");
    return is_named || strncmp(at, "\"context\"", 9) == 0 || strncmp(at, "\"benchmarks\"", 12) == 0;
}

bool tt_results_are_among(int count, char *const *paths) {
    for (int i = 0; i < count; i++)
        if (visit_files(paths[i], is_results, NULL) > 0)
            return true;
    return false;
}

static int parse_stream(struct tt_results *results, FILE *stream, const char *path) {
    TT_ARRAY(char) text = {0};
    struct stat file;
    int status = fstat(fileno(stream), &file) == 0 && file.st_size > MOST_BYTES ? -EFBIG : 0;
    for (size_t got = CHUNK; !status && got == CHUNK; text.count += got) {
        got = 0;
        if (!tt_array_reserve(&text, text.count + CHUNK + 1))
            status = -ENOMEM;
        else if ((got = fread(text.items + text.count, 1, CHUNK, stream)) < CHUNK && ferror(stream))
            status = tt_error(errno, "cannot read %s: %s", path, tt_error_text(errno));
        else if (text.count + got > MOST_BYTES)
            status = -EFBIG;
    }
    if (status == -EFBIG)
        tt_error_describe("%s is over 1 GiB, the limit for a benchmark's JSON; run fewer trials", path);
    if (!status) {
        text.items[text.count] = '\0';
        status = tt_results_parse(results, text.items, text.count, path);
    }
    free(text.items);
    return status;
}

static int load_file(void *results, const char *path) {
    if (strcmp(path, "-") == 0)
        return parse_stream(results, stdin, "stdin");
    FILE *stream = fopen(path, "re");
    if (!stream)
        return tt_error(errno, "cannot open %s: %s", path, tt_error_text(errno));
    int status = parse_stream(results, stream, path);
    fclose(stream);
    return status;
}

int tt_results_load(struct tt_results *results, const char *path) {
    return visit_files(path, load_file, results);
}
