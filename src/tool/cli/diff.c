#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "analyze/diff_requests.h"
#include "base/error.h"
#include "base/percent.h"
#include "base/warn.h"
#include "cli/benchmarks.h"
#include "cli/format_option.h"
#include "cli/group_option.h"
#include "cli/input.h"
#include "cli/requests.h"
#include "import/folder.h"
#include "report/diff_table.h"
#include "runtime/reminder.h"

static const char *fail_above, *group_by, *format;
static struct tt_request_words requests;

static bool is_folder(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* What is in the folder, or else the path itself. Returns 0 or -errno. */
static int list(const char *path, tt_paths *paths) {
    if (!is_folder(path)) {
        char **only = tt_array_push(paths);
        return only && (*only = strdup(path)) ? 0 : tt_error_no_memory();
    }
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort), status = 0;
    if (count < 0)
        return tt_error(errno, "cannot read the folder %s: %s", path, tt_error_text(errno));
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        if (!status && tt_array_reserve(paths, paths->count + 1) &&
            asprintf(&paths->items[paths->count], "%s%s%s", path, slash, entries[i]->d_name) >= 0)
            paths->count++;
        else
            status = tt_error_no_memory();
        free(entries[i]);
    }
    free(entries);
    return count ? status : tt_error(ENOENT, "the folder %s holds no traces", path);
}

static int add_run(struct tt_diff *diff, enum tt_side side, const struct tt_inputs *inputs,
                   const char *name) {
    struct tt_cursor *cursor = tt_input_open_listed(inputs);
    if (!cursor)
        return TT_EXIT_ERROR;
    int failure = requests.span || requests.from ? tt_diff_add_requests(diff, side, cursor, &requests)
                                                 : tt_diff_add_run(diff, side, cursor);
    tt_input_report_notes(cursor);
    if (failure == -ENOENT)
        tt_warn("%s%s: %s", inputs->pid_count ? "process " : "", name, TimeTrace_errorMessage());
    else if (failure)
        tt_command_fail();
    tt_input_close(cursor);
    return failure ? TT_EXIT_ERROR : TT_EXIT_OK;
}

/* Every file of a folder counts, even one that does not start as a trace: a gate must miss none. */
static int add_saved_run(struct tt_diff *diff, enum tt_side side, const char *path) {
    tt_paths files = {0};
    int status =
        list(path, &files)
            ? tt_command_fail()
            : add_run(diff, side, &(struct tt_inputs){.paths = files.items, .path_count = files.count}, path);
    tt_paths_free(&files);
    return status;
}

static bool is_reminder(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return fnmatch("*." TT_REMINDER_WORD, name, 0) == 0 || fnmatch("*." TT_REMINDER_WORD ".*", name, 0) == 0;
}

/* A process that never saved leaves a reminder beside the trace of its run. It is no run of its own. */
static void drop_reminders(tt_paths *runs) {
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        char *path = runs->items[i];
        if (is_reminder(path)) {
            tt_warn("%s is no run: it says that a process ended without saving its trace", path);
            free(path);
        } else {
            runs->items[kept++] = path;
        }
    }
    runs->count = kept;
}

/* Paths come before processes. A run is a process, a file, or a folder of its processes' files. */
static int add_side(struct tt_diff *diff, enum tt_side side, const struct tt_inputs *both) {
    size_t place = side == TT_AFTER;
    diff->planned_runs[side] = 1;
    if (place >= both->path_count) {
        const char *const *pid = &both->pids[place - both->path_count];
        return add_run(diff, side, &(struct tt_inputs){.pids = pid, .pid_count = 1}, *pid);
    }
    tt_paths runs = {0};
    int status = list(both->paths[place], &runs) ? tt_command_fail() : TT_EXIT_OK;
    drop_reminders(&runs);
    if (!status && !runs.count) {
        tt_warn("%s holds no saved run", both->paths[place]);
        status = TT_EXIT_ERROR;
    }
    diff->planned_runs[side] = runs.count;
    for (size_t i = 0; !status && i < runs.count; i++)
        status = add_saved_run(diff, side, runs.items[i]);
    tt_paths_free(&runs);
    return status;
}

static int gate(const struct tt_diff *diff, double limit) {
    if (!diff->compared) {
        tt_warn(
            "--fail-above has nothing to check; give traces of one kind and program, and check the filters");
        return TT_EXIT_ERROR;
    }
    if (diff->percentile && diff->unjudged == diff->compared) {
        tt_warn("--fail-above has nothing to check; record longer or more runs, or lower --percentile");
        return TT_EXIT_ERROR;
    }
    return tt_diff_report_failures(diff, limit) ? TT_EXIT_SLOWER : TT_EXIT_OK;
}

/* Returns an exit status. */
static int parse_options(struct tt_diff *diff) {
    struct tt_slow_options analysis = {0};
    if (tt_grouping_parse(&diff->grouping, group_by))
        return tt_command_misused("%s", TimeTrace_errorMessage());
    if (tt_requests_parse(&requests) || tt_requests_parse_analysis(&analysis))
        return TT_EXIT_ERROR;
    diff->percentile = tt_request_flags.percentile ? analysis.percentile : 0;
    return TT_EXIT_OK;
}

static int run(int count, char **paths) {
    double limit = 0;
    struct tt_view view;
    struct tt_inputs both = tt_input_list(count, paths);
    if (both.path_count + both.pid_count != 2)
        return tt_command_misused("give two traces, or two folders of runs: BEFORE and AFTER");
    if (count == 2 && strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return tt_command_misused("only one side can come from stdin");
    if (fail_above && (!tt_parse_percent(fail_above, &limit) || limit < 0))
        return tt_command_misused("--fail-above takes a percentage from 0 up, such as 5, not \"%s\"",
                                  fail_above);
    if (tt_results_are_among(count, paths))
        return group_by || tt_requests_are_asked_for()
                   ? tt_command_misused(
                         "--group-by, --percentile and the options for requests are for traces")
                   : tt_command_diff_benchmarks(paths, format, fail_above ? &limit : NULL);
    struct tt_diff diff = {0};
    if (parse_options(&diff) || tt_view_open(&view, format))
        return TT_EXIT_ERROR;
    bool failed = add_side(&diff, TT_BEFORE, &both) || add_side(&diff, TT_AFTER, &both);
    if (!failed) {
        tt_diff_finish(&diff);
        tt_diff_report_notes(&diff);
        tt_diff_show(&view, &diff);
    }
    int status = tt_view_close(&view) || failed ? TT_EXIT_ERROR
                 : fail_above                   ? gate(&diff, limit)
                                                : TT_EXIT_OK;
    tt_diff_free(&diff);
    return status;
}

static const struct tt_option options[] = {
    {.name = "fail-above",
     .value = "PERCENT",
     .help = "exit with 1 if a row is slower by more than this, beyond noise",
     .given = &fail_above},
    {.name = "percentile",
     .value = "P",
     .help = "judge rows by this percentile, not by the median",
     .given = &tt_request_flags.percentile},
    TT_REQUEST_OPTIONS,
    TT_GROUP_OPTION(&group_by),
    TT_FORMAT_OPTION(&format),
    {0}};

const struct tt_command tt_diff_command = {
    .name = "diff",
    .summary = "Compare two traces, or two folders of repeated runs",
    .usage = "[--percentile P] [--fail-above PERCENT] BEFORE AFTER",
    .details =
        "Each request, span and step gets the change in its median, an interval and a verdict. With folders\n"
        "the interval comes from the spread between runs; five or more on each side make a steady gate.\n"
        "With --span, or --from and --to, only those requests are compared.\n"
        "--pid stands for AFTER, and given twice for both.\n"
        "The JSON that benchmark programs save with --output is compared too, by its means.",
    .example = "timetrace diff --fail-above 5 runs/main runs/branch",
    .options = options,
    .more_options = tt_input_options,
    .run = run};
