/* What `doctor` and `cpus` share: no operands, --format and --sysroot. */
#ifndef TT_CLI_SURVEY_H
#define TT_CLI_SURVEY_H

#include "base/table.h"
#include "cli/command.h"
#include "report/stdout.h"

/* Returns an exit status. */
static inline int tt_survey_run(int count, char **operands, const char *format_text, const char *sysroot,
                                int (*print)(struct tt_output *, enum tt_table_format, const char *sysroot)) {
    enum tt_table_format format;
    struct tt_output output;
    if (count)
        return tt_command_misused("unexpected \"%s\"", operands[0]);
    if (tt_table_parse_format(format_text, &format) || tt_output_open_stream(&output, stdout))
        return tt_command_fail();
    return tt_stdout_close(&output, print(&output, format, sysroot)) ? tt_command_fail() : TT_EXIT_OK;
}

#endif
