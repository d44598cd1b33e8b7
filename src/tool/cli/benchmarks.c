#include "cli/benchmarks.h"

#include "benchmarks/benchmarks.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/input.h"
#include "report/stdout.h"

/* One path is the side after. Returns an exit status. */
static int compare(struct tt_comparison *comparison, int count, char **paths) {
    for (const struct tt_option *option = tt_input_options; option->name; option++)
        if (*option->given)
            return tt_command_misused("--%s is for traces; choose benchmarks with their program's --filter",
                                      option->name);
    for (int i = 0; i < count; i++)
        if (tt_results_load(&comparison->sides[2 - count + i], paths[i]))
            return tt_command_fail();
    if (tt_comparison_make(comparison))
        return tt_command_fail();
    tt_comparison_warn(comparison);
    return TT_EXIT_OK;
}

static int show(const struct tt_comparison *comparison, enum tt_table_format format, const double *limit) {
    struct tt_output output;
    if (tt_output_open_stream(&output, stdout))
        return tt_command_fail();
    tt_benchmarks_write_table(comparison, &output, format);
    int status = tt_stdout_close(&output, 0);
    if (!status && limit)
        status = tt_benchmarks_gate(comparison, *limit);
    return status < 0 ? tt_command_fail() : status ? TT_EXIT_SLOWER : TT_EXIT_OK;
}

int tt_command_diff_benchmarks(char **paths, const char *format_text, const double *limit) {
    struct tt_comparison comparison = {0};
    enum tt_table_format format;
    if (tt_table_parse_format(format_text, &format))
        return tt_command_fail();
    int status = compare(&comparison, 2, paths);
    if (status == TT_EXIT_OK)
        status = show(&comparison, format, limit);
    tt_comparison_free(&comparison);
    return status;
}

int tt_command_report_benchmarks(const char *page, int count, char **paths, bool has_requests) {
    if (count > 2 || has_requests)
        return tt_command_misused(
            "for benchmarks, give one file or folder, or BEFORE and AFTER, and only -o");
    struct tt_comparison comparison = {0};
    int status = compare(&comparison, count, paths);
    if (status == TT_EXIT_OK) {
        struct tt_output *html = tt_destination_open(page, count, paths);
        if (html)
            tt_benchmarks_write_page(&comparison, html);
        if (!html || tt_destination_close(0))
            status = tt_command_fail();
    }
    tt_comparison_free(&comparison);
    return status;
}
