#include <stdlib.h>

#include "cli/command.h"
#include "launch/compiler.h"

static const char *compiler, *is_for_link;

static int run(int count, char **operands) {
    const char *usual = getenv("CC");
    if (count)
        return tt_command_misused("unexpected \"%s\"; a compiler is named with --cc", operands[0]);
    if (compiler && !*compiler)
        return tt_command_misused("--cc is empty; name a compiler, such as clang");
    if (!compiler)
        compiler = usual && *usual ? usual : "cc";
    return tt_compiler_print_flags(stdout, compiler, is_for_link) ? tt_command_fail() : TT_EXIT_OK;
}

static const struct tt_option options[] = {
    {"cc", 0, "COMPILER", "the C or C++ compiler that will get them (default: $CC, or cc)", &compiler, 0},
    {"link", 0, NULL, "print the flags for linking instead", &is_for_link, 0},
    {0},
};

const struct tt_command tt_flags_command = {
    .name = "flags",
    .summary = "Print the compiler's flags that trace every function",
    .usage = "[--cc COMPILER] [--link]",
    .details = "Link every executable and shared library that has such code with the flags of\n"
               "--link. Its functions are then spans in the trace. Those that prove short and\n"
               "frequent are muted, unless TIMETRACE_FUNCTIONS=all.",
    .example = "cc -O2 -g $(timetrace flags) server.c $(timetrace flags --link)",
    .options = options,
    .run = run,
};
