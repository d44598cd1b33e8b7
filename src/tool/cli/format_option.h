/* --format, for the commands that print tables. */
#ifndef TT_CLI_FORMAT_OPTION_H
#define TT_CLI_FORMAT_OPTION_H

#include "base/error.h"
#include "cli/command.h"
#include "report/view.h"

#define TT_FORMAT_OPTION(word) \
    { .name = "format", .value = "FORMAT", .help = "table, csv or json", .given = (word) }

/* Both return an exit status, after saying on stderr what went wrong. `word` may be NULL. */
static inline int tt_view_open(struct tt_view *view, const char *word) {
    enum tt_table_format format;
    if (tt_table_parse_format(word, &format)) {
        tt_command_misused("%s", TimeTrace_errorMessage());
        return TT_EXIT_ERROR;
    }
    return tt_view_start(view, format) ? tt_command_fail() : TT_EXIT_OK;
}

static inline int tt_view_close(struct tt_view *view) {
    return tt_view_finish(view) ? tt_command_fail() : TT_EXIT_OK;
}

#endif
