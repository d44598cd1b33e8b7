#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/warn.h"
#include "cli/command.h"

#define COMMAND(name) extern const struct tt_command tt_##name##_command;
#include "cli/commands.def"
#undef COMMAND

static const struct tt_command *const commands[] = {
#define COMMAND(name) &tt_##name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL,
};

static void print_help(FILE *stream) {
    fprintf(stream, "Usage: timetrace COMMAND [OPTION]...\n\nCommands:\n");
    for (const struct tt_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fprintf(stream, "\nEach has its own --help. --version shows the version.\n\n"
                    "Example:\n  timetrace run -- ./server && timetrace summary timetrace.ttrace\n");
}

static int dispatch(int count, char **words) {
    static char help_option[] = "--help";
    if (count == 0) {
        print_help(stderr);
        return TT_EXIT_ERROR;
    }
    if (strcmp(words[0], "help") == 0 && count == 2) {
        words[0] = words[1];
        words[1] = help_option;
    }
    const char *name = words[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return TT_EXIT_OK;
    }
    if (strcmp(name, "--version") == 0) {
        puts("timetrace " TIMETRACE_VERSION);
        return TT_EXIT_OK;
    }
    for (const struct tt_command *const *command = commands; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return tt_command_main(*command, count - 1, words + 1);
    return tt_command_misused("unknown command \"%s\"", name);
}

int main(int argc, char **argv) {
    int status = dispatch(argc - 1, argv + 1);
    errno = 0;
    if ((fflush(stdout) || ferror(stdout)) && status != TT_EXIT_ERROR) {
        tt_warn("cannot write to stdout: %s", tt_error_text(errno ? errno : EIO));
        return TT_EXIT_ERROR;
    }
    return status;
}
