/* What every command shares: its description, its options, and how it ends. */
#ifndef TT_CLI_COMMAND_H
#define TT_CLI_COMMAND_H

#include <stdbool.h>

enum { TT_EXIT_OK = 0, TT_EXIT_SLOWER = 1, TT_EXIT_ERROR = 2 };

/* A list of options ends with a zeroed one. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order reads best */
struct tt_option {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* its placeholder in the help, such as "FILE", or "[=HZ]" if it may be left out; NULL
                          for a switch */
    const char *help;
    const char **given; /* gets the value, or "" for a switch; left alone if the option is absent */
    int most;           /* if above 1, it may be repeated, and `given` is a zeroed array of this many */
};

struct tt_command {
    const char *name;
    const char *summary; /* one line for the list of commands */
    const char *usage;   /* what follows "timetrace NAME" */
    const char *details; /* or NULL */
    const char *example;
    const struct tt_option *options;      /* or NULL */
    const struct tt_option *more_options; /* or NULL: a list shared with other commands */
    bool options_first;                   /* the first operand ends the options */
    /* Gets what is left after the options, with a NULL after it, and returns the exit status. */
    int (*run)(int count, char **operands);
};

/* Parses the words after the command's name, answers --help, and runs it. */
int tt_command_main(const struct tt_command *command, int count, char **words);

/* Both write a line on stderr and return TT_EXIT_ERROR. The first shows TimeTrace_errorMessage(); the second
 * is for bad usage, and points to --help. */
int tt_command_fail(void);
int tt_command_misused(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
