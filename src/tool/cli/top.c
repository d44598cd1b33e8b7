#include "top/top.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/parse.h"
#include "base/warn.h"
#include "cli/input.h"

static const char *pid_word, *sort, *filter, *interval, *snapshots;

static int parse(struct tt_top_options *options) {
    const double shortest_ns = 1e7, longest_ns = 3600e9;
    double interval_ns = 1e9;
    struct tt_choice *choice = &options->choice;
    choice->sort = sort ? TT_SORT_NAME : TT_SORT_P99;
    while (sort && choice->sort < TT_SORTS && !tt_parse_is_word(sort, tt_sort_names[choice->sort]))
        choice->sort++;
    if (choice->sort == TT_SORTS)
        return tt_command_misused("--sort must be name, rate, median, p99 or max, not \"%s\"", sort);
    if (filter && snprintf(choice->filter, sizeof choice->filter, "%s", filter) >= (int)sizeof choice->filter)
        return tt_command_misused("--filter can be at most %zu bytes long", sizeof choice->filter - 1);
    if (interval &&
        (!tt_parse_duration(interval, &interval_ns) || interval_ns < shortest_ns || interval_ns > longest_ns))
        return tt_command_misused("--interval must be a time from 10ms to 1h, not \"%s\"", interval);
    if (snapshots && (!tt_parse_u64(snapshots, &options->count) || !options->count))
        return tt_command_misused("--count must be a whole number above 0, not \"%s\"", snapshots);
    options->interval_ns = (uint64_t)interval_ns;
    return TT_EXIT_OK;
}

static int open_saved(struct tt_watch *watch, char *path) {
    struct tt_cursor *cursor = tt_input_open(1, &path);
    if (!cursor)
        return TT_EXIT_ERROR;
    int status = tt_watch_open_saved(watch, cursor, path);
    tt_input_report_notes(cursor);
    tt_input_close(cursor);
    return status ? tt_command_fail() : TT_EXIT_OK;
}

static int open_path(struct tt_watch *watch, char *path) {
    struct stat file;
    /* A pipe must not be opened twice. */
    if (strcmp(path, "-") == 0 || stat(path, &file) || !S_ISREG(file.st_mode))
        return open_saved(watch, path);
    int status = tt_watch_open(watch, 0, path);
    if (status != -ENODATA)
        return status ? tt_command_fail() : TT_EXIT_OK;
    tt_watch_close(watch);
    *watch = (struct tt_watch){0};
    return open_saved(watch, path);
}

static int open_pid(struct tt_watch *watch) {
    pid_t pid;
    if (tt_attach_parse_pid(pid_word, &pid))
        return tt_command_misused("%s", TimeTrace_errorMessage());
    return tt_watch_open(watch, pid, NULL) ? tt_command_fail() : TT_EXIT_OK;
}

static int show(struct tt_watch *watch, const struct tt_top_options *options) {
    if (!options->count && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        int status = tt_top_show_screen(watch, options);
        if (status != -ENOTSUP)
            return status;
        tt_warn("printing plain snapshots: %s", TimeTrace_errorMessage());
    }
    return tt_top_print_snapshots(watch, options);
}

static int run(int count, char **paths) {
    struct tt_top_options options = {0};
    if (count + !!pid_word != 1)
        return tt_command_misused("give either --pid PID or one trace");
    if (parse(&options))
        return TT_EXIT_ERROR;
    struct tt_watch watch = {0};
    int status = pid_word ? open_pid(&watch) : open_path(&watch, paths[0]);
    if (!status && show(&watch, &options))
        status = tt_command_fail();
    tt_watch_close(&watch);
    return status;
}

static const struct tt_option options[] = {
    {.name = "pid", .value = "PID", .help = "watch this running process", .given = &pid_word},
    {.name = "sort",
     .value = "COLUMN",
     .help = "name, rate, median, p99 (the default) or max",
     .given = &sort},
    {.name = "filter",
     .value = "TEXT",
     .help = "only names that contain this, in either case",
     .given = &filter},
    {.name = "interval", .value = "TIME", .help = "between two pictures (default 1s)", .given = &interval},
    {.name = "count",
     .letter = 'n',
     .value = "N",
     .help = "print N plain snapshots, and end",
     .given = &snapshots},
    {0}};

const struct tt_command tt_top_command = {
    .name = "top",
    .summary = "Watch a running program's requests and spans",
    .usage = "[OPTIONS] (--pid PID | TRACE)",
    .details = "Shows the rate, median, p99 and maximum of each over the last 10 seconds, and\n"
               "the slowest recent requests, which Enter opens to their steps. A live file is\n"
               "followed; any other trace shows its last seconds. Into a pipe it prints plain\n"
               "snapshots until the process ends.",
    .example = "timetrace top --pid 4242",
    .options = options,
    .run = run};
