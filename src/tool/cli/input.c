#include "cli/input.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/terminal.h"
#include "base/warn.h"
#include "import/crew.h"
#include "symbols/binaries.h"

enum { MOST_PIDS = 64 };

/* What belongs to an open cursor; it is the cursor's progress_context. */
struct input {
    struct tt_progress progress;
    struct tt_filter filter;
    struct tt_crew *crew;
};

struct tt_filter_options tt_input_filters;
struct tt_align_options tt_input_crossings;
static const char *align, *pids[MOST_PIDS];

const struct tt_option tt_input_options[] = {
    {"pid", 0, "PID", "read this running process; may be repeated", pids, MOST_PIDS},
    {"thread", 0, "NAME", "only this thread: its name, tag or id; may be repeated", tt_input_filters.threads,
     TT_FILTER_MOST_THREADS},
    {"grep", 0, "REGEX", "only events whose message matches", &tt_input_filters.grep, 0},
    {"since", 0, "TIME", "only events at or after this time: 1.5ms or 1h30m into the trace, or 14:03:07",
     &tt_input_filters.since, 0},
    {"until", 0, "TIME", "only events at or before this time", &tt_input_filters.until, 0},
    {"last", 0, "TIME", "only the trace's last stretch of this length, such as 30s", &tt_input_filters.last,
     0},
    {"align", 0, NULL, "fit the clocks of several hosts from the requests that cross between them", &align,
     0},
    {0},
};

static bool is_filtered(void) {
    return tt_input_filters.threads[0] || tt_input_filters.grep || tt_input_filters.since ||
           tt_input_filters.until || tt_input_filters.last || tt_input_filters.request;
}

bool tt_input_aligns(void) {
    return align;
}

static void show_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    tt_progress_update(&((struct input *)context)->progress, activity, done, total);
}

/* Every file stays open while they are merged. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/* Returns NULL on failure. */
static struct tt_cursor *load(struct tt_trace *trace, struct input *input, const struct tt_inputs *inputs) {
    allow_many_files();
    trace->progress = show_progress;
    trace->progress_context = input;
    trace->name_code = tt_binaries_name_for_trace;
    trace->crew = input->crew = tt_crew_create(tt_crew_spare_cpus());
    if (tt_filter_open(&input->filter, &tt_input_filters) || tt_import_add_inputs(trace, inputs))
        return NULL;
    struct tt_cursor *cursor = tt_cursor_create(trace);
    if (!cursor)
        return NULL;
    cursor->progress = show_progress;
    cursor->progress_context = input;
    if ((align && tt_align(cursor, &tt_input_crossings)) ||
        (is_filtered() && tt_filter_apply(&input->filter, cursor))) {
        tt_cursor_close(cursor);
        return NULL;
    }
    return cursor;
}

static void release(struct input *input, struct tt_trace *trace) {
    tt_progress_clear(&input->progress);
    tt_trace_close(trace);
    tt_crew_close(input->crew);
    tt_filter_close(&input->filter);
    free(input);
}

static int check_inputs(const struct tt_inputs *inputs) {
    int from_stdin = 0;
    for (size_t i = 0; i < inputs->path_count; i++)
        from_stdin += strcmp(inputs->paths[i], "-") == 0;
    if (from_stdin > 1)
        return tt_command_misused("stdin (-) can be read only once");
    return inputs->path_count || inputs->pid_count
               ? 0
               : tt_command_misused("no trace was given; name a file, or - for stdin, or give --pid");
}

struct tt_inputs tt_input_list(int count, char *const *paths) {
    struct tt_inputs inputs = {paths, count, pids, 0};
    while (inputs.pid_count < MOST_PIDS && pids[inputs.pid_count])
        inputs.pid_count++;
    return inputs;
}

struct tt_cursor *tt_input_open(int count, char *const *paths) {
    struct tt_inputs inputs = tt_input_list(count, paths);
    return tt_input_open_listed(&inputs);
}

struct tt_cursor *tt_input_open_listed(const struct tt_inputs *inputs) {
    if (check_inputs(inputs))
        return NULL;
    struct input *input = calloc(1, sizeof *input);
    struct tt_trace *trace = input ? tt_trace_create() : NULL;
    if (!trace) {
        free(input);
        tt_warn("out of memory");
        return NULL;
    }
    struct tt_cursor *cursor = load(trace, input, inputs);
    if (!cursor) {
        tt_progress_clear(&input->progress);
        tt_command_fail();
        release(input, trace);
    }
    return cursor;
}

void tt_input_end_progress(struct tt_cursor *cursor) {
    tt_progress_clear(&((struct input *)cursor->progress_context)->progress);
    cursor->progress = NULL;
}

static void report(const struct tt_cursor *cursor, bool only_damage) {
    const struct tt_trace *trace = cursor->trace;
    struct input *input = cursor->progress_context;
    tt_progress_clear(&input->progress);
    for (size_t i = 0; i < trace->notes.count; i++)
        if (!only_damage || trace->notes.items[i].kind == TT_NOTE_DAMAGE)
            tt_warn("%s", trace->notes.items[i].text);
    const struct tt_when *when = &input->filter.when;
    bool is_empty = input->filter.has_refused && !input->filter.has_kept;
    if (is_empty && when->uses_wall)
        tt_warn("no event passes the filters; the trace lasts from %s to %s",
                tt_daytime_text(when->first_wall_ns).text, tt_daytime_text(when->last_wall_ns).text);
    else if (is_empty)
        tt_warn("no event passes the filters");
}

void tt_input_report_notes(struct tt_cursor *cursor) {
    report(cursor, false);
}

void tt_input_report_damage(struct tt_cursor *cursor) {
    report(cursor, true);
}

void tt_input_close(struct tt_cursor *cursor) {
    if (!cursor)
        return;
    struct input *input = cursor->progress_context;
    struct tt_trace *trace = cursor->trace;
    tt_cursor_close(cursor);
    release(input, trace);
}
