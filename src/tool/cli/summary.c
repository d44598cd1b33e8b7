#include "analyze/summary.h"

#include "base/error.h"
#include "cli/format_option.h"
#include "cli/group_option.h"
#include "cli/input.h"
#include "report/summary_table.h"

static const char *from, *numbers, *merged, *group_by, *format;

static int summarize(struct tt_view *view, struct tt_cursor *cursor,
                     const struct tt_summary_options *options) {
    struct tt_summary summary;
    int status = tt_summary_make(&summary, cursor, options);
    if (!status && from && !summary.starts)
        status = tt_error(ENOENT, "no event contains \"%s\"; without --from, the names are listed", from);
    tt_input_report_notes(cursor);
    if (!status) {
        tt_summary_report_notes(&summary);
        tt_summary_show(view, &summary, cursor->trace);
    }
    tt_summary_free(&summary);
    return status ? tt_command_fail() : TT_EXIT_OK;
}

static int run(int count, char **paths) {
    struct tt_view view;
    if (from && !*from)
        return tt_command_misused("--from needs some text");
    struct tt_summary_options chosen = {.from = from, .grouping.by_message = numbers, .merged = merged};
    if (tt_grouping_parse(&chosen.grouping, group_by))
        return tt_command_misused("%s", TimeTrace_errorMessage());
    if (tt_view_open(&view, format))
        return TT_EXIT_ERROR;
    struct tt_cursor *cursor = tt_input_open(count, paths);
    int status = cursor ? summarize(&view, cursor, &chosen) : TT_EXIT_ERROR;
    if (cursor)
        tt_input_close(cursor);
    return tt_view_close(&view) ? TT_EXIT_ERROR : status;
}

static const struct tt_option options[] = {
    {.name = "from",
     .value = "TEXT",
     .help = "give the timeline after each event that contains this",
     .given = &from},
    {.name = "numbers", .help = "tell messages apart by their arguments too", .given = &numbers},
    {.name = "merged", .help = "measure steps from the line above, on any thread", .given = &merged},
    TT_GROUP_OPTION(&group_by),
    TT_FORMAT_OPTION(&format),
    {0}};

const struct tt_command tt_summary_command = {
    .name = "summary",
    .summary = "Show where the time goes, step by step and span by span",
    .usage = "[--from TEXT] [--numbers] [--merged] [--group-by KEY] TRACE...",
    .details =
        "A step is the time from one event to the next on the same thread, and bears the later event's\n"
        "name. Every figure is exact.",
    .example = "timetrace summary --from 'start request' server.ttrace",
    .options = options,
    .more_options = tt_input_options,
    .run = run};
