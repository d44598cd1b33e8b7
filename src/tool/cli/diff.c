#include "analyze/diff.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/number.h"
#include "base/percent.h"
#include "base/warn.h"
#include "cli/input.h"
#include "cli/view.h"

static const char *fail_above, *format;

struct paths {
    TT_ARRAY(char *) all;
};

static bool is_folder(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* What is in the folder, or else the path itself. Returns 0 or -errno. */
static int list(const char *path, struct paths *paths) {
    if (!is_folder(path)) {
        char **only = tt_array_push(&paths->all);
        return only && (*only = strdup(path)) ? 0 : tt_error_no_memory();
    }
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort), status = 0;
    if (count < 0)
        return tt_error(errno, "cannot read the folder %s: %s", path, tt_error_text(errno));
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        if (!status && tt_array_reserve(&paths->all, paths->all.count + 1) &&
            asprintf(&paths->all.items[paths->all.count], "%s%s%s", path, slash, entries[i]->d_name) >= 0)
            paths->all.count++;
        else
            status = tt_error_no_memory();
        free(entries[i]);
    }
    free(entries);
    return count ? status : tt_error(ENOENT, "the folder %s holds no traces", path);
}

static void free_paths(struct paths *paths) {
    for (size_t i = 0; i < paths->all.count; i++)
        free(paths->all.items[i]);
    free(paths->all.items);
}

/* A run is a file, or a folder of its processes' files. */
static int add_run(struct tt_diff *diff, enum tt_side side, const char *path) {
    struct paths files = {0};
    int status = TT_EXIT_ERROR;
    struct tt_cursor *cursor = NULL;
    if (list(path, &files))
        tt_command_fail();
    else if ((cursor = tt_input_open((int)files.all.count, files.all.items))) {
        int failure = tt_diff_add_run(diff, side, cursor);
        tt_input_report_notes(cursor);
        status = failure ? tt_command_fail() : TT_EXIT_OK;
        tt_input_close(cursor);
    }
    free_paths(&files);
    return status;
}

static int add_side(struct tt_diff *diff, enum tt_side side, const char *path) {
    struct paths runs = {0};
    int status = list(path, &runs) ? tt_command_fail() : TT_EXIT_OK;
    for (size_t i = 0; !status && i < runs.all.count; i++)
        status = add_run(diff, side, runs.all.items[i]);
    free_paths(&runs);
    return status;
}

static const char *percent_text(char text[TT_NUMBER_ROOM], double percent) {
    if (isnan(percent))
        return "-";
    if (isinf(percent))
        return percent > 0 ? "+∞" : "-∞";
    tt_snprintf(text, TT_NUMBER_ROOM, fabs(percent) < 0.05 ? "0.0%%" : "%+.*f%%", fabs(percent) < 100,
                percent);
    return text;
}

static void add_both(struct tt_view *view, const struct tt_diff_row *row, bool of_tail) {
    for (const struct tt_diff_side *side = row->sides; side < row->sides + 2; side++) {
        if (side->count)
            tt_table_time(&view->table, of_tail ? side->p99 : side->median);
        else
            tt_table_empty(&view->table);
    }
}

static void add_percent(struct tt_view *view, double percent) {
    char text[TT_NUMBER_ROOM];
    if (view->is_for_people)
        tt_table_text(&view->table, percent_text(text, percent));
    else
        tt_table_number(&view->table, fabs(percent) < 0.005 ? 0 : percent, 2);
}

static void add_row(struct tt_view *view, const struct tt_diff_row *row) {
    static const enum tt_style styles[TT_SAME + 1] = {
        [TT_SLOWER] = TT_STYLE_BAD, [TT_FASTER] = TT_STYLE_GOOD};
    char low[TT_NUMBER_ROOM], high[TT_NUMBER_ROOM];
    tt_view_style_row(view, styles[row->verdict]);
    tt_table_text(&view->table, tt_row_kind_text(row->kind));
    tt_view_name(view, row->name);
    add_both(view, row, false);
    add_percent(view, row->change);
    if (row->verdict == TT_UNJUDGED && !view->is_for_people)
        tt_table_empty(&view->table);
    else
        tt_table_text(&view->table, tt_verdict_text(row->verdict));
    if (!view->is_for_people) {
        add_percent(view, row->low);
        add_percent(view, row->high);
    } else if (isnan(row->low)) {
        tt_table_text(&view->table, "-");
    } else {
        tt_view_printf(view, "%s to %s", percent_text(low, row->low), percent_text(high, row->high));
    }
    add_both(view, row, true);
    add_percent(view, row->p99_change);
    for (int side = 0; side < 2 && !view->is_for_people; side++)
        tt_table_count(&view->table, row->sides[side].count);
}

static void show_tally(struct tt_view *view, const struct tt_diff *diff) {
    char line[256];
    size_t counts[TT_SAME + 1] = {0};
    int length = 0;
    for (size_t i = 0; i < diff->rows.count; i++)
        counts[diff->rows.items[i].verdict]++;
    for (int verdict = 0; verdict <= TT_SAME; verdict++)
        if (counts[verdict] || verdict <= TT_FASTER)
            length += tt_snprintf(line + length, sizeof line - length, "%s%zu %s", length ? ", " : "",
                                  counts[verdict], tt_verdict_text(verdict));
    tt_snprintf(line + length, sizeof line - length, ", from %zu run%s before and %zu after.",
                diff->runs[TT_BEFORE], tt_plural(diff->runs[TT_BEFORE]), diff->runs[TT_AFTER]);
    tt_view_line(view, TT_STYLE_BOLD, line);
    tt_view_line(view, TT_STYLE_PLAIN, "");
}

static void show(struct tt_view *view, const struct tt_diff *diff) {
    static const struct {
        const char *title, *key;
        enum tt_align align;
    } columns[] = {{"kind", "kind", TT_ALIGN_LEFT},
                   {"name", "name", TT_ALIGN_LEFT},
                   {"before", "before_median_ns", TT_ALIGN_RIGHT},
                   {"after", "after_median_ns", TT_ALIGN_RIGHT},
                   {"change", "change_percent", TT_ALIGN_RIGHT},
                   {"verdict", "verdict", TT_ALIGN_LEFT},
                   {"interval", "low_percent", TT_ALIGN_RIGHT},
                   {NULL, "high_percent", TT_ALIGN_RIGHT},
                   {"p99 before", "before_p99_ns", TT_ALIGN_RIGHT},
                   {"p99 after", "after_p99_ns", TT_ALIGN_RIGHT},
                   {"p99 change", "p99_change_percent", TT_ALIGN_RIGHT},
                   {NULL, "before_count", TT_ALIGN_RIGHT},
                   {NULL, "after_count", TT_ALIGN_RIGHT}};
    if (view->is_for_people)
        show_tally(view, diff);
    if (!tt_view_begin_table(view))
        return;
    for (size_t i = 0; i < TT_COUNT(columns); i++)
        tt_view_column(view, columns[i].title, columns[i].key, columns[i].align);
    for (size_t i = 0; i < diff->rows.count; i++)
        add_row(view, &diff->rows.items[i]);
    tt_view_end_table(view);
}

static void report_notes(const struct tt_diff *diff) {
    size_t unjudged = 0;
    for (size_t i = 0; i < diff->rows.count; i++)
        unjudged += diff->rows.items[i].verdict == TT_UNJUDGED;
    if (!diff->compared)
        tt_warn("warning: the two sides have no step or span in common, so nothing was compared");
    else if (diff->runs[TT_BEFORE] == 1 && diff->runs[TT_AFTER] == 1)
        tt_warn("one run a side cannot show how runs differ by chance; to allow for that, give two folders "
                "of runs");
    if (unjudged)
        tt_warn("warning: %zu row%s came only once, or in one run, on each side: too few to call a change",
                unjudged, tt_plural(unjudged));
}

/* A row fails only if all of its interval is past the limit. */
static int gate(const struct tt_diff *diff, double limit) {
    if (!diff->compared) {
        tt_warn(
            "--fail-above has nothing to check; give traces of one kind and program, and check the filters");
        return TT_EXIT_ERROR;
    }
    int status = TT_EXIT_OK;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct tt_diff_row *row = &diff->rows.items[i];
        char change[TT_NUMBER_ROOM], low[TT_NUMBER_ROOM];
        if (row->verdict != TT_SLOWER || !(row->low > limit))
            continue;
        tt_warn("%s \"%.200s\" is slower than the limit of %g%% allows: %s, and at least %s",
                tt_row_kind_text(row->kind), row->name, limit, percent_text(change, row->change),
                percent_text(low, row->low));
        status = TT_EXIT_SLOWER;
    }
    return status;
}

static int run(int count, char **paths) {
    double limit = 0;
    struct tt_view view;
    if (count != 2)
        return tt_command_misused("give two traces, or two folders of runs: BEFORE and AFTER");
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return tt_command_misused("only one side can come from stdin");
    if (fail_above && (!tt_parse_percent(fail_above, &limit) || limit < 0))
        return tt_command_misused("--fail-above takes a percentage from 0 up, such as 5, not \"%s\"",
                                  fail_above);
    if (tt_view_open(&view, format))
        return TT_EXIT_ERROR;
    struct tt_diff diff = {0};
    bool failed = add_side(&diff, TT_BEFORE, paths[0]) || add_side(&diff, TT_AFTER, paths[1]);
    if (!failed) {
        tt_diff_finish(&diff);
        report_notes(&diff);
        show(&view, &diff);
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
     .help = "exit with 1 if a median is slower by more than this, beyond noise",
     .given = &fail_above},
    TT_FORMAT_OPTION(&format),
    {0}};

const struct tt_command tt_diff_command = {
    .name = "diff",
    .summary = "Compare two traces, or two folders of repeated runs",
    .usage = "[--fail-above PERCENT] BEFORE AFTER",
    .details =
        "Each step and span gets the change in its median, an interval and a verdict. With folders the\n"
        "interval comes from the spread between runs; five or more on each side make a steady gate.",
    .example = "timetrace diff --fail-above 5 runs/main runs/branch",
    .options = options,
    .more_options = tt_input_options,
    .run = run};
