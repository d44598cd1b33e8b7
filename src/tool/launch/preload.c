#include "launch/preload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "launch/executable.h"
#include "symbols/binary.h"

#define HOOKS "libtimetrace-waits.so"

int tt_preload_find(char path[PATH_MAX]) {
    static const char *const places[] = {"/" HOOKS, "/../libexec/timetrace/" HOOKS};
    char folder[PATH_MAX], place[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", folder))
        return tt_error(ENOENT, "timetrace cannot tell where it is installed; mount /proc");
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < TT_COUNT(places); i++) {
        stpcpy(stpcpy(place, folder), places[i]);
        if (realpath(place, path))
            return 0;
    }
    return tt_error(ENOENT,
                    HOOKS " is neither in %.200s nor in ../libexec/timetrace from there; install it "
                          "with timetrace, on a system with glibc",
                    folder);
}

/* What the user has set comes first, and so keeps its effect. */
static int append_to(const char *variable, const char *word) {
    const char *earlier = getenv(variable);
    char *text;
    if (asprintf(&text, "%s%s%s", earlier ? earlier : "", earlier && *earlier ? ":" : "", word) < 0)
        return tt_error_no_memory();
    int status = setenv(variable, text, 1) ? tt_error_no_memory() : 0;
    free(text);
    return status;
}

/* The loader splits its list at the first two and expands the third, with no way to quote them. */
static bool suits_loader(const char *path) {
    return !strpbrk(path, " :$");
}

static int find_for_loader(char path[PATH_MAX], const struct tt_folder *folder) {
    char link[PATH_MAX];
    int status = tt_preload_find(path);
    if (status || suits_loader(path))
        return status;
    if (snprintf(link, sizeof link, "%s/" HOOKS, folder->path) >= (int)sizeof link || !suits_loader(link) ||
        symlink(path, link))
        return tt_error(EINVAL,
                        "LD_PRELOAD cannot name \"%.200s\"; move timetrace to a path with no space, "
                        "colon or $",
                        path);
    memcpy(path, link, sizeof link);
    return 0;
}

int tt_preload_set(const char *command, const struct tt_folder *folder, struct tt_result *result) {
    static const char *const obstacles[] = {
        [TT_EXECUTABLE_STATIC] = "is linked statically; link it with the shared C library",
        [TT_EXECUTABLE_PRIVILEGED] = "is setuid or setgid, or has capabilities, so the loader ignores "
                                     "LD_PRELOAD; run a plain copy of it",
        [TT_EXECUTABLE_FOREIGN] = "is for another CPU or C library than timetrace",
    };
    char path[PATH_MAX];
    if (find_for_loader(path, folder)) {
        tt_result_note(result, TT_NOTE_LOSS, "no waits are recorded: %s", TimeTrace_errorMessage());
        return 0;
    }
    enum tt_executable_kind kind = tt_executable_judge(command);
    if (kind != TT_EXECUTABLE_ORDINARY)
        tt_result_note(result, TT_NOTE_LOSS, "no waits of \"%.200s\" are recorded: it %s", command,
                       obstacles[kind]);
    /* Another C library's loader would refuse to start it. The other kinds may yet start ordinary programs.
     */
    if (kind == TT_EXECUTABLE_FOREIGN)
        return 0;
    if (tt_binary_unsupported())
        tt_result_note(result, TT_NOTE_INFO, "callers and locks are shown as addresses: %s",
                       tt_binary_unsupported());
    int status = append_to("LD_PRELOAD", path);
    /* gcc's AddressSanitizer ends a program in which any library comes before it. */
    return status ? status : append_to("ASAN_OPTIONS", "verify_asan_link_order=0");
}
