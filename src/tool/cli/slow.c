#include "analyze/groups.h"
#include "cli/format_option.h"
#include "cli/input.h"
#include "cli/requests.h"
#include "report/slow_notes.h"
#include "report/slow_table.h"

static const char *format, *group_by;

static int explain(struct tt_view *view, struct tt_cursor *cursor, const struct tt_request_words *words,
                   const struct tt_grouping *grouping, const struct tt_slow_options *options) {
    struct tt_latencies found;
    struct tt_slow_groups groups = {.count = 0};
    int status = tt_latencies_find(&found, cursor, words, grouping);
    status = status ? status : tt_slow_groups_make(&groups, cursor, &found, options);
    tt_input_report_notes(cursor);
    if (!status) {
        tt_slow_report_notes(groups.items, groups.count, view->is_for_people);
        tt_slow_show(view, groups.items, groups.count);
    }
    tt_slow_groups_free(&groups);
    tt_latencies_free(&found);
    return status ? tt_command_fail() : TT_EXIT_OK;
}

static int run(int count, char **paths) {
    struct tt_request_words words;
    struct tt_slow_options options = {0};
    struct tt_grouping grouping = {0};
    struct tt_view view;
    if (tt_grouping_parse(&grouping, group_by))
        return tt_command_misused("%s", TimeTrace_errorMessage());
    if (tt_requests_parse(&words) || tt_requests_parse_analysis(&options) || tt_view_open(&view, format))
        return TT_EXIT_ERROR;
    struct tt_cursor *cursor = NULL;
    if (options.worst && !view.is_for_people)
        tt_command_misused("--worst does not go with --format %s, which is one table", format);
    else
        cursor = tt_input_open(count, paths);
    int status = cursor ? explain(&view, cursor, &words, &grouping, &options) : TT_EXIT_ERROR;
    tt_input_close(cursor);
    return tt_view_close(&view) ? TT_EXIT_ERROR : status;
}

static const struct tt_option options[] = {
    TT_REQUEST_OPTIONS,
    TT_ANALYSIS_OPTIONS,
    {.name = "group-by",
     .value = "argN",
     .help = "explain requests apart by their Nth argument, or by line",
     .given = &group_by},
    TT_FORMAT_OPTION(&format),
    {0}};

const struct tt_command tt_slow_command = {
    .name = "slow",
    .summary = "Explain why the slow requests are slow",
    .usage = "[--span NAME | --from TEXT --to TEXT [--by-id]] [--percentile P] [--worst N] TRACE...",
    .details = "Compares the requests at or above the percentile with the middle half, and names\n"
               "what sets them apart, or says why it cannot. With no options it takes the\n"
               "program's own requests, or else its outermost frequent span, or else the turns\n"
               "of its event loop. If the trace is from `timetrace run --all`, it names the\n"
               "function or the wait, and for a lock what its holder was doing.",
    .example = "timetrace slow --worst 3 server.ttrace",
    .options = options,
    .more_options = tt_input_options,
    .run = run};
