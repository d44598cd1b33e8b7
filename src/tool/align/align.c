#include "align/align.h"

#include <math.h>
#include <stdlib.h>

#include "align/solve.h"
#include "base/error.h"
#include "base/number.h"
#include "read/placement.h"
#include "read/source.h"

/* Both kinds of note reach stderr from `summary`; only the second does from `print`. */
#define TELL(trace, ...) tt_trace_note(trace, TT_NOTE_INFO, "--align: " __VA_ARGS__)
#define WARN(trace, ...) tt_trace_note(trace, TT_NOTE_DAMAGE, "--align: " __VA_ARGS__)

static const char *size_text(char text[TT_NUMBER_ROOM], double time) {
    return tt_duration_text(text, fabs(time) / TT_TIME_PER_NS);
}

static size_t crossings_of(const struct tt_links *links, uint32_t clock) {
    size_t count = 0;
    for (const struct tt_link *link = links->all.items; link && link < links->all.items + links->all.count;
         link++)
        if (!link->contradicts && (link->clocks[0] == clock || link->clocks[1] == clock))
            count += link->crossings - link->outliers;
    return count;
}

/* The error is rounded up, as its text has three figures. */
static int note_fit(struct tt_trace *trace, const char *name, const char *root,
                    const struct tt_solved_clock *solved, size_t crossings) {
    char offset[TT_NUMBER_ROOM], error[TT_NUMBER_ROOM],
        drift[80] = "too few, or too close together, to tell its drift";
    double gain = 1 / (1 + solved->correction.slope) - 1;
    if (isfinite(solved->slope_error))
        tt_snprintf(drift, sizeof drift, "it drifts by %+.2f ± %.2f ppm", 1e6 * gain,
                    1e6 * solved->slope_error + 0.005);
    return TELL(
        trace,
        "the clock of %.100s is %s %s that of %.100s, by %zu crossings; %s%s; the fit may be off by up to %s",
        name, size_text(offset, solved->correction.offset),
        solved->correction.offset > 0 ? "behind" : "ahead of", root, crossings,
        isfinite(solved->slope_error) ? "" : "they are ", drift, size_text(error, solved->error * 1.005));
}

static int note_clock(struct tt_trace *trace, const struct tt_links *links,
                      const struct tt_solved_clock *clocks, uint32_t clock) {
    const struct tt_host_clock *hosts = links->marks->clocks.items;
    const struct tt_solved_clock *solved = &clocks[clock];
    const char *name = hosts[clock].name, *root = hosts[solved->root].name;
    char offset[TT_NUMBER_ROOM];
    if (solved->root == clock)
        return WARN(trace,
                    "no usable request crosses between %.100s and %.100s, so their clocks are not aligned",
                    hosts[0].name, name);
    if (solved->is_violated)
        return WARN(trace,
                    "the crossings of %.100s with different hosts contradict each other, so some replies "
                    "may precede their requests",
                    name);
    if (isfinite(solved->error))
        return note_fit(trace, name, root, solved, crossings_of(links, clock));
    return WARN(trace,
                "requests cross only one way between %.100s and %.100s, so the fit may be off by any amount; "
                "%.100s was moved %s %s, so that none arrives before it was sent",
                root, name, name, size_text(offset, solved->correction.offset),
                solved->correction.offset < 0 ? "earlier" : "later");
}

static int note_link(struct tt_trace *trace, const struct tt_marks *marks, const struct tt_link *link) {
    const char *first = marks->clocks.items[link->clocks[0]].name,
               *second = marks->clocks.items[link->clocks[1]].name;
    if (link->contradicts)
        return WARN(trace,
                    "the %zu crossings between %.100s and %.100s contradict each other, and are not used; "
                    "unrelated requests may share ids, or a clock jumped",
                    link->crossings, first, second);
    if (!link->outliers)
        return 0;
    return WARN(trace,
                "%zu of the %zu crossings between %.100s and %.100s contradict each other, and are left out",
                link->outliers, link->crossings, first, second);
}

static int add_notes(struct tt_trace *trace, const struct tt_links *links,
                     const struct tt_solved_clock *clocks) {
    const struct tt_marks *marks = links->marks;
    bool are_all_fitted = true;
    for (size_t i = 1; i < marks->clocks.count; i++)
        are_all_fitted &= clocks[i].root == 0 && isfinite(clocks[i].error);
    if (are_all_fitted)
        tt_placement_withdraw_notes(trace);
    int status = 0;
    if (marks->is_guess)
        status = TELL(
            trace,
            "there are no request calls, so events with the same first argument are taken for one request");
    if (!status && links->sink.reused)
        status = TELL(trace, "ids that were used more than once are left out (%zu)", links->sink.reused);
    for (size_t i = 0; !status && i < links->all.count; i++)
        status = note_link(trace, marks, &links->all.items[i]);
    for (uint32_t clock = 1; !status && clock < marks->clocks.count; clock++)
        status = note_clock(trace, links, clocks, clock);
    return status;
}

static int move_processes(struct tt_trace *trace, const struct tt_marks *marks,
                          const struct tt_solved_clock *clocks) {
    struct tt_move *moves = calloc(trace->processes.count, sizeof *moves);
    if (!moves)
        return tt_error_no_memory();
    for (size_t i = 0; i < trace->processes.count; i++) {
        uint32_t clock = marks->clock_of_process[i];
        moves[i] = (struct tt_move){marks->clocks.items[clock].first, clocks[clock].correction.offset,
                                    clocks[clock].correction.slope};
    }
    tt_move_processes(trace, moves);
    free(moves);
    return 0;
}

static int align_clocks(struct tt_trace *trace, const struct tt_marks *marks) {
    struct tt_solved_clock *clocks = calloc(marks->clocks.count, sizeof *clocks);
    if (!clocks)
        return tt_error_no_memory();
    struct tt_links links;
    int status = tt_links_find(&links, marks);
    status = status ? status : tt_solve_clocks(&links, clocks);
    status = status ? status : add_notes(trace, &links, clocks);
    status = status ? status : move_processes(trace, marks, clocks);
    tt_links_free(&links);
    free(clocks);
    return status;
}

int tt_align(struct tt_cursor *cursor, const struct tt_align_options *options) {
    struct tt_marks marks;
    int status = tt_marks_gather(&marks, cursor, options);
    if (!status)
        status = marks.clocks.count > 1
                     ? align_clocks(cursor->trace, &marks)
                     : TELL(cursor->trace, "the traces have one clock, so there is nothing to align");
    tt_marks_free(&marks);
    return status;
}
