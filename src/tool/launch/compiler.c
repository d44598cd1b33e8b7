#include "launch/compiler.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"

#define HOOKS "libtimetrace-functions.a"

enum cpu { OTHER_CPU, X86_64, AARCH64 };

#if defined(__x86_64__)
#define OWN_CPU X86_64
#elif defined(__aarch64__)
#define OWN_CPU AARCH64
#else
#define OWN_CPU OTHER_CPU
#endif

struct compiler {
    enum cpu cpu;
    bool is_clang, is_64_bit;
    long gcc_version; /* clang claims one too */
};

/* A hook finds its function by the unwind tables. The __cyg hooks find its frame by the frame pointer.
 *
 * A compiler would end a call before its tail call, or jump to the last hook. gcc would count twice a
 * function that it has split, and under one name two that it has found equal. -fprofile is -pg without
 * gprof's start-up code, and so may stand on a link line too. On aarch64 gcc hooks before it inlines, and the
 * hooks tell an inlined call by its place and its function, which the last two keep simple. */
static const char *compile_flags(struct compiler compiler) {
    if (compiler.is_clang)
        return "-finstrument-functions-after-inlining -fno-omit-frame-pointer -fno-optimize-sibling-calls "
               "-fasynchronous-unwind-tables";
    if (compiler.cpu == X86_64)
        return "-fprofile -mfentry -minstrument-return=call -fno-optimize-sibling-calls "
               "-fasynchronous-unwind-tables -fno-partial-inlining -fno-ipa-icf";
    return "-finstrument-functions -fno-omit-frame-pointer -fno-optimize-sibling-calls "
           "-fasynchronous-unwind-tables -fplt -fno-partial-inlining -fno-ipa-icf "
           "--param=max-inline-recursive-depth-auto=0 "
           "--param=max-inline-recursive-depth=0";
}

static void read_macro(struct compiler *compiler, const char *line) {
    const char gcc[] = "#define __GNUC__ ";
    if (strncmp(line, gcc, strlen(gcc)) == 0)
        compiler->gcc_version = strtol(line + strlen(gcc), NULL, 10);
    compiler->is_clang |= strcmp(line, "#define __clang__ 1\n") == 0;
    compiler->is_64_bit |= strcmp(line, "#define __LP64__ 1\n") == 0;
    if (strcmp(line, "#define __x86_64__ 1\n") == 0)
        compiler->cpu = X86_64;
    if (strcmp(line, "#define __AARCH64EL__ 1\n") == 0)
        compiler->cpu = AARCH64;
}

static int identify(struct compiler *compiler, const char *name) {
    char *command, line[256];
    if (asprintf(&command, "%s -dM -E -xc /dev/null </dev/null", name) < 0)
        return tt_error_no_memory();
    FILE *macros = popen(command, "r"); // NOLINT(cert-env33-c): the user's own command, as make runs $CC
    free(command);
    if (!macros)
        return tt_error(errno, "cannot run \"%.200s\": %s", name, tt_error_text(errno));
    while (fgets(line, sizeof line, macros))
        read_macro(compiler, line);
    if (pclose(macros) || !compiler->gcc_version)
        return tt_error(EINVAL, "\"%.200s\" did not answer as gcc or clang does; name one with --cc", name);
    if (compiler->cpu == OTHER_CPU || !compiler->is_64_bit)
        return tt_error(ENOTSUP, "\"%.200s\" compiles for neither x86-64 nor aarch64, which alone have hooks",
                        name);
    if (!compiler->is_clang && compiler->cpu == X86_64 && compiler->gcc_version < 9)
        return tt_error(ENOTSUP,
                        "\"%.200s\" is gcc %ld, which cannot hook returns; use gcc 9 or later, or clang",
                        name, compiler->gcc_version);
    return 0;
}

/* Beside the command, in the build folder; or in any LIBDIR of its prefix. Changes the working folder, so
 * that the prefix is not taken for a pattern. */
static int find_libraries(char folder[PATH_MAX]) {
    static const char *const patterns[] = {HOOKS, "../lib*/" HOOKS, "../lib/*/" HOOKS, "../*/" HOOKS};
    if (!realpath("/proc/self/exe", folder))
        return tt_error(ENOENT, "timetrace cannot tell where it is installed; mount /proc");
    *strrchr(folder, '/') = '\0';
    bool is_found = false, is_there = chdir(folder) == 0;
    for (size_t i = 0; i < TT_COUNT(patterns) && is_there && !is_found; i++) {
        glob_t found = {0};
        is_found = glob(patterns[i], 0, NULL, &found) == 0 && realpath(found.gl_pathv[0], folder);
        globfree(&found);
    }
    if (!is_found)
        return tt_error(ENOENT,
                        HOOKS " is neither in %.200s nor in ../lib from there; install it with timetrace",
                        folder);
    *strrchr(folder, '/') = '\0';
    if (strpbrk(folder, " \t\n,:*?["))
        return tt_error(EINVAL,
                        "the libraries are in \"%.200s\", which a shell or a linker would split; install "
                        "timetrace under a plainer path, or use the CMake target timetrace::functions",
                        folder);
    return 0;
}

int tt_compiler_print_flags(FILE *stream, const char *name, bool is_for_link) {
    struct compiler compiler = {0};
    char folder[PATH_MAX] = "";
    int status = identify(&compiler, name);
    /* A cross compiler has libraries of its own. */
    if (!status && is_for_link && compiler.cpu == OWN_CPU)
        status = find_libraries(folder);
    if (status)
        return status;
    /* With link-time optimization, it is the link that compiles. */
    fputs(compile_flags(compiler), stream);
    if (*folder)
        fprintf(stream, " -L%s -Wl,-rpath,%s", folder, folder);
    if (is_for_link)
        fputs(" -Wl,--build-id,--eh-frame-hdr,-u,tt_function_hooks_start -ltimetrace-functions -ltimetrace",
              stream);
    fputc('\n', stream);
    return 0;
}
