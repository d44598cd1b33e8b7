#include "launch/executable.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The linker's name for this command's own header. */
extern const ElfW(Ehdr) __ehdr_start; // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static bool can_run(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static bool search(const char *command, char path[PATH_MAX]) {
    const char *folders = strchr(command, '/') ? "" : getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", command) < PATH_MAX &&
            can_run(path))
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

static bool gains_privilege(const char *path) {
    const mode_t sets_group = S_ISGID | S_IXGRP;
    struct stat file;
    return stat(path, &file) == 0 &&
           ((file.st_mode & S_ISUID && file.st_uid != getuid()) ||
            ((file.st_mode & sets_group) == sets_group && file.st_gid != getgid()) ||
            (getuid() && getxattr(path, "security.capability", NULL, 0) > 0));
}

static enum tt_executable_kind judge_elf(int fd) {
    ElfW(Ehdr) header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return TT_EXECUTABLE_ORDINARY;
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return TT_EXECUTABLE_FOREIGN;
    for (unsigned i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        char loader[256] = "";
        if (pread(fd, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return TT_EXECUTABLE_ORDINARY;
        if (segment.p_type == PT_INTERP && pread(fd, loader, sizeof loader - 1, (off_t)segment.p_offset) > 0)
            return strstr(loader, "ld-musl") ? TT_EXECUTABLE_FOREIGN : TT_EXECUTABLE_ORDINARY;
    }
    return TT_EXECUTABLE_STATIC;
}

/* Replaces the path if the file is a script. */
static void follow_script(char path[PATH_MAX]) {
    char line[256] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (read(fd, line, sizeof line - 1) > 2 && line[0] == '#' && line[1] == '!') {
        const char *start = line + 2 + strspn(line + 2, " \t");
        snprintf(path, PATH_MAX, "%.*s", (int)strcspn(start, " \t\n"), start);
    }
    close(fd);
}

enum tt_executable_kind tt_executable_judge(const char *command) {
    char path[PATH_MAX];
    if (!search(command, path))
        return TT_EXECUTABLE_ORDINARY;
    follow_script(path);
    if (gains_privilege(path))
        return TT_EXECUTABLE_PRIVILEGED;
    /* The loader has no loader either, and may be run as a command. */
    const char *name = strrchr(path, '/');
    bool is_loader = strncmp(name ? name + 1 : path, "ld-linux", strlen("ld-linux")) == 0;
    int fd = !is_loader && can_run(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return TT_EXECUTABLE_ORDINARY;
    enum tt_executable_kind kind = judge_elf(fd);
    close(fd);
    return kind;
}
