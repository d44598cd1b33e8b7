#include "report/report.h"
#include "base/error.h"
#include "cli/benchmarks.h"
#include "cli/destination.h"
#include "cli/input.h"
#include "cli/requests.h"
#include "report/slow_notes.h"

enum { DEFAULT_WORST = 5 };

static const char *path;

/* The output is first, because it is left out of the arguments that the page shows. */
static const struct tt_option options[] = {
    {"output", 'o', "FILE", "where to write the page; - is stdout", .given = &path},
    TT_REQUEST_OPTIONS,
    TT_ANALYSIS_OPTIONS,
    {0},
};

static void describe_word(struct tt_output *text, const char *word) {
    const char *quote = strpbrk(word, " \t*?|&;()[]<>$\\") ? "'" : "";
    tt_output_printf(text, " %s%s%s", quote, word, quote);
}

static void describe_options(struct tt_output *text, const struct tt_option *option) {
    for (; option->name; option++) {
        for (int i = 0; (i == 0 || i < option->most) && option->given[i]; i++) {
            tt_output_printf(text, " --%s", option->name);
            if (option->value)
                describe_word(text, option->given[i]);
        }
    }
}

static int write_page(struct tt_report *report, struct tt_output *html, int count, char **operands) {
    struct tt_output arguments;
    if (tt_output_open_memory(&arguments))
        return -ENOMEM;
    describe_options(&arguments, options + 1);
    describe_options(&arguments, tt_input_options);
    for (int i = 0; i < count; i++)
        describe_word(&arguments, operands[i]);
    report->arguments = tt_output_text(&arguments);
    int status = tt_report_write(report, html);
    tt_output_close(&arguments);
    return status;
}

static int make_report(struct tt_cursor *cursor, const struct tt_request_words *words,
                       const struct tt_slow_options *requests, int count, char **operands) {
    struct tt_output *html = tt_destination_open(path, count, operands);
    if (!html)
        return tt_command_fail();
    struct tt_slow slow = {0};
    struct tt_summary summary = {0};
    struct tt_episode episode = {0};
    struct tt_report report = {.trace = cursor->trace, .summary = &summary, .episode = &episode};
    struct tt_latencies found;
    int status = tt_latencies_find(&found, cursor, words, NULL);
    if (!status) {
        report.slow = &slow;
        status = tt_slow_make(&slow, cursor, &found, TT_ALL_GROUPS, requests);
        status = status ? status : tt_episode_make(&episode, cursor, &found, &slow);
    } else if (status == -ENOENT && !tt_requests_are_asked_for()) {
        status = 0;
    }
    if (!status)
        status = tt_summary_make(&summary, cursor, &(struct tt_summary_options){0});
    if (!status)
        status = write_page(&report, html, count, operands);
    status = tt_destination_close(status);
    tt_input_report_notes(cursor);
    if (!status && report.slow)
        tt_slow_report_notes(&slow, 1, true);
    tt_episode_free(&episode);
    tt_slow_free(&slow);
    tt_latencies_free(&found);
    tt_summary_free(&summary);
    return status ? tt_command_fail() : TT_EXIT_OK;
}

static int run(int count, char **operands) {
    if (!path)
        return tt_command_misused("name the page with -o FILE.html");
    /* `report -o *.ttrace` would write over the first trace. */
    const char *writer = tt_destination_writer(path);
    if (writer && strcmp(writer, "report") != 0)
        return tt_command_misused("\"%s\" is no name for an HTML page: give -o FILE.html", path);
    if (tt_results_are_among(count, operands))
        return tt_command_report_benchmarks(path, count, operands, tt_requests_are_asked_for());
    struct tt_slow_options requests = {.worst = DEFAULT_WORST, .lists_requests = true, .wants_profile = true};
    struct tt_request_words words;
    if (tt_requests_parse(&words) || tt_requests_parse_analysis(&requests))
        return TT_EXIT_ERROR;
    if (requests.worst > TT_REPORT_MAX_WORST)
        return tt_command_misused("a page holds at most %d requests: lower --worst, or use `timetrace slow`",
                                  TT_REPORT_MAX_WORST);
    struct tt_cursor *cursor = tt_input_open(count, operands);
    if (!cursor)
        return TT_EXIT_ERROR;
    int status = make_report(cursor, &words, &requests, count, operands);
    tt_input_close(cursor);
    return status;
}

const struct tt_command tt_report_command = {
    .name = "report",
    .summary = "Write one HTML page on where the time went, to read or pass on",
    .usage = "-o FILE.html [--span NAME | --from TEXT --to TEXT [--by-id]] [OPTION]... TRACE...",
    .details =
        "The page needs no network. It holds the summary and, if the trace has requests or spans, charts of\n"
        "latency, what makes the slow requests slow, and the 5 worst. Given the JSON of a benchmark\n"
        "program, or two to compare, it shows those instead.",
    .example = "timetrace report -o report.html --span 'handle request' server.ttrace",
    .options = options,
    .more_options = tt_input_options,
    .run = run,
};
