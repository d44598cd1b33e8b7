#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/terminal.h"
#include "base/warn.h"
#include "report/stdout.h"

static const struct tt_command *running;

int tt_command_fail(void) {
    tt_warn("%s", TimeTrace_errorMessage());
    return TT_EXIT_ERROR;
}

int tt_command_misused(const char *format, ...) {
    char problem[900];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    tt_warn("%s; see `timetrace %s%s--help`", problem, running ? running->name : "", running ? " " : "");
    return TT_EXIT_ERROR;
}

static bool may_lack_value(const struct tt_option *option) {
    return option->value && option->value[0] == '[';
}

static void print_line(struct tt_output *output, const char *text, size_t indent) {
    tt_terminal_wrap(output, text, tt_terminal_room(output), indent);
    tt_output_char(output, '\n');
}

static void print_options(struct tt_output *output, const struct tt_option *option) {
    enum { HELP_COLUMN = 29 };
    for (; option && option->name; option++) {
        char letter[5] = "    ", form[64];
        if (option->letter)
            snprintf(letter, sizeof letter, "-%c, ", option->letter);
        snprintf(form, sizeof form, may_lack_value(option) ? "%s--%s%s" : "%s--%s %s", letter, option->name,
                 option->value ? option->value : "");
        tt_output_printf(output, "  %-*s ", HELP_COLUMN - 3, form);
        print_line(output, option->help, HELP_COLUMN);
    }
}

/* On a terminal, its lines are joined and broken again to fit. */
static void print_details(struct tt_output *output, const char *details) {
    char *joined = tt_terminal_room(output) ? strdup(details) : NULL;
    for (char *end = joined; end && (end = strchr(end, '\n'));)
        *end = ' ';
    tt_output_char(output, '\n');
    print_line(output, joined ? joined : details, 0);
    free(joined);
}

static int print_help(const struct tt_command *command) {
    static const struct tt_option help[] = {{.name = "help", .letter = 'h', .help = "show this text"}, {0}};
    struct tt_output output;
    if (tt_output_open_stream(&output, stdout))
        return tt_command_fail();
    tt_output_printf(&output, "Usage: timetrace %s ", command->name);
    print_line(&output, command->usage, tt_output_size(&output));
    tt_output_char(&output, '\n');
    print_line(&output, command->summary, 0);
    if (command->details)
        print_details(&output, command->details);
    tt_output_string(&output, "\nOptions:\n");
    print_options(&output, command->options);
    print_options(&output, command->more_options);
    print_options(&output, help);
    tt_output_printf(&output, "\nExample:\n  %s\n", command->example);
    return tt_stdout_close(&output, 0) ? tt_command_fail() : TT_EXIT_OK;
}

/* Finds the option that `word` names, and the value that is attached to it, if any. */
static const struct tt_option *match(const struct tt_option *option, const char *word, const char **value) {
    for (; option && option->name; option++) {
        size_t length = strlen(option->name);
        if (word[1] == '-' && strncmp(word + 2, option->name, length) == 0 && strchr("=", word[2 + length])) {
            *value = word[2 + length] ? word + 3 + length : NULL;
            return option;
        }
        if (word[1] == option->letter) {
            *value = word[2] ? word + 2 : NULL;
            return option;
        }
    }
    return NULL;
}

static int store(const struct tt_option *option, const char *value) {
    int used = 0;
    while (option->most > 1 && used < option->most && option->given[used])
        used++;
    if (option->most > 1 && used == option->most)
        return tt_command_misused("--%s can be given at most %d times", option->name, option->most);
    option->given[used] = value;
    return TT_EXIT_OK;
}

int tt_command_main(const struct tt_command *command, int count, char **words) {
    running = command;
    int operands = 0;
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        char *word = words[i];
        if (options_ended || word[0] != '-' || !word[1]) {
            words[operands++] = word;
            options_ended |= command->options_first;
            continue;
        }
        if (strcmp(word, "--") == 0) {
            options_ended = true;
            continue;
        }
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            return print_help(command);
        const char *value = NULL;
        const struct tt_option *option = match(command->options, word, &value);
        if (!option && !(option = match(command->more_options, word, &value)))
            return tt_command_misused("unknown option \"%s\"", word);
        if (!option->value && value)
            return tt_command_misused("--%s takes no value", option->name);
        if (option->value && !may_lack_value(option) && !value && !(value = words[++i]))
            return tt_command_misused("%s needs a value (%s)", word, option->value);
        if (store(option, value ? value : ""))
            return TT_EXIT_ERROR;
    }
    words[operands] = NULL;
    return command->run(operands, words);
}
