#include "runtime/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.h"
#include "base/number.h"
#include "base/pages.h"
#include "base/warn.h"
#include "runtime/process.h"

struct builder {
    char *next, *end;
    bool overflowed;
};

static void add(struct builder *path, const char *text, size_t length) {
    if (length >= (size_t)(path->end - path->next)) {
        path->overflowed = true;
        return;
    }
    path->next = mempcpy(path->next, text, length);
    *path->next = '\0';
}

static void add_literally(struct builder *path, const char *text) {
    for (; *text; text++)
        add(path, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
}

static void add_working_folder(struct builder *path) {
    char *folder = tt_map_pages(PATH_MAX); /* too large for a small stack */
    if (!folder)
        return;
    if (getcwd(folder, PATH_MAX)) {
        add_literally(path, folder);
        add(path, "/", strcmp(folder, "/") != 0);
    }
    munmap(folder, PATH_MAX);
}

static void add_number(struct builder *path, const char *before, unsigned number) {
    char digits[TT_NUMBER_ROOM];
    add(path, before, strlen(before));
    add(path, digits, tt_put_u64(digits, number) - digits);
}

/* Returns where the %q{VAR} at `text` ends, or NULL. */
static const char *add_variable(struct builder *path, const char *text) {
    char name[256];
    size_t length = text[2] == '{' ? strcspn(text + 3, "}") : 0;
    if (!length || length >= sizeof name || !text[3 + length])
        return NULL;
    *(char *)mempcpy(name, text + 3, length) = '\0';
    const char *value = secure_getenv(name);
    if (value && *value) {
        add_literally(path, value);
    } else {
        /* Better than no trace, or than ranks that write over each other. */
        tt_warn("%s is not set, so the pid stands in for %%q{%s}", name, name);
        add(path, "%p", 2);
    }
    return text + 4 + length;
}

int tt_path_prepare(char pattern[PATH_MAX], const char *text) {
    struct builder path = {pattern, pattern + PATH_MAX, false};
    struct utsname system;
    *pattern = '\0';
    bool starts_with_variable = strncmp(text, "%q{", 3) == 0;
    if (*text && *text != '/' && strcmp(text, "-") != 0)
        add_working_folder(&path);
    char *own_part = path.next;
    while (*text) {
        if (*text != '%') {
            add(&path, text++, 1);
        } else if (text[1] == 'p' || text[1] == '%') {
            add(&path, text, 2);
            text += 2;
        } else if (text[1] == 'h' && uname(&system) == 0) {
            add_literally(&path, system.nodename);
            text += 2;
        } else if (text[1] != 'q' || !(text = add_variable(&path, text))) {
            return tt_error(EINVAL, "a path may hold only %%p, %%h, %%q{VARIABLE} and %%%%");
        }
    }
    if (starts_with_variable && *own_part == '/')
        memmove(pattern, own_part, strlen(own_part) + 1);
    return path.overflowed ? tt_error(ENAMETOOLONG, "the path is longer than %d bytes", PATH_MAX - 1) : 0;
}

static const char *extension_of(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    return dot && dot > name && !strchr(dot, '%') ? dot : name + strlen(name);
}

bool tt_path_expand(char result[PATH_MAX], const char *pattern, bool is_forked, unsigned serial) {
    struct builder path = {result, result + PATH_MAX, false};
    const char *extension = extension_of(pattern);
    bool has_pid = false;
    *result = '\0';
    for (; pattern < extension; pattern++) {
        bool is_pid = *pattern == '%' && *++pattern == 'p';
        if (is_pid)
            add_number(&path, "", (unsigned)tt_process_id());
        else
            add(&path, pattern, 1);
        has_pid |= is_pid;
    }
    if (is_forked && !has_pid)
        add_number(&path, ".", (unsigned)tt_process_id());
    if (serial)
        add_number(&path, ".", serial);
    add(&path, extension, strlen(extension));
    return !path.overflowed;
}

bool tt_path_add_word(char path[PATH_MAX], const char *word) {
    char *extension = path + (extension_of(path) - path);
    size_t length = strlen(word);
    if (strlen(path) + 1 + length >= PATH_MAX)
        return false;
    memmove(extension + 1 + length, extension, strlen(extension) + 1);
    *extension = '.';
    memcpy(extension + 1, word, length); // NOLINT: the extension follows
    return true;
}

bool tt_path_is_binary(const char *path) {
    static const char extension[] = ".ttrace";
    size_t length = strlen(path);
    return length >= strlen(extension) && strcasecmp(path + length - strlen(extension), extension) == 0;
}
