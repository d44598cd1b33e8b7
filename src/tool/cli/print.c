#include <unistd.h>

#include "cli/input.h"
#include "report/stdout.h"
#include "write/text.h"

static const char *wall_clock;

static void write_daytime(const struct tt_event *event, struct tt_output *output) {
    tt_output_string(output, tt_daytime_text(tt_wall_time(event->thread->process, event->time)).text);
    tt_output_char(output, ' ');
}

static int write_trace(struct tt_cursor *cursor) {
    struct tt_output output;
    int status = wall_clock ? tt_when_need_daytime(cursor->trace, "wall-clock") : 0;
    status = status ? status : tt_output_open_fd(&output, STDOUT_FILENO);
    return status ? status
                  : tt_stdout_close(&output, tt_text_write_prefixed(cursor, &output, 0,
                                                                    wall_clock ? write_daytime : NULL));
}

static int run(int count, char **paths) {
    struct tt_cursor *cursor = tt_input_open(count, paths);
    if (!cursor)
        return TT_EXIT_ERROR;
    /* A pipe often ends in a pager, which a progress line would write over. */
    if (isatty(STDOUT_FILENO) || lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0)
        tt_input_end_progress(cursor);
    int status = write_trace(cursor);
    tt_input_report_damage(cursor);
    tt_input_close(cursor);
    return status ? tt_command_fail() : TT_EXIT_OK;
}

static const struct tt_option options[] = {
    {"request", 0, "ID", "only the events of the requests with this id, on any thread",
     .given = &tt_input_filters.request},
    {"wall-clock", 0, NULL, "start each line with its time of day, in the zone that TZ gives",
     .given = &wall_clock},
    {0},
};

const struct tt_command tt_print_command = {
    .name = "print",
    .summary = "Print traces as text, merged in time order",
    .usage = "[OPTION]... TRACE...",
    .details =
        "A TRACE is a .ttrace file, a core dump, text from timetrace, PerfUtils, RAMCloud\n"
        "or Homa, or a folder of those; - is stdin.\n"
        "Each line has the time since the first event, the time since the line above, and the message.",
    .example = "timetrace print --thread worker --since 1.5ms server.ttrace",
    .options = options,
    .more_options = tt_input_options,
    .run = run,
};
