#include "report/cause_table.h"

#include <errno.h>
#include <math.h>

#include "analyze/suspects.h"
#include "report/prose.h"

enum { MOST_ROWS = 12, LONGEST_PATH = 8 };
#define LEAST_SHARE 0.01
/* A function that only passes the excess on to others gets no row, unless the paragraph names it. */
#define LEAST_OWN_PART 0.05

static bool is_named(const struct tt_slow *slow, const struct tt_frame *frame) {
    const struct tt_cause *cause = slow->causes;
    return slow->cause_count && (tt_frames_are_one_suspect(frame, cause->suspect.frame, TT_BY_BOTH) ||
                                 (cause->caller && cause->suspect.frame->kind != TT_FRAME_WAIT &&
                                  tt_frames_are_one_suspect(frame, cause->caller, TT_BY_BOTH)));
}

static bool deserves_row(const struct tt_slow *slow, const struct tt_suspect *suspect) {
    double excess = tt_suspect_excess(suspect);
    return is_named(slow, suspect->frame) ||
           (excess >= LEAST_SHARE * (slow->slow - slow->typical) &&
            suspect->own_slow - suspect->own_typical >= LEAST_OWN_PART * excess);
}

static void add_text(struct tt_view *view, struct tt_output *text) {
    tt_table_text(&view->table, tt_output_text(text));
    tt_output_clear(text);
}

static void put_place(struct tt_output *text, const struct tt_frame *frame) {
    const char *file = frame->stack ? frame->stack->file : frame->site ? frame->site->file : "";
    if (frame->kind == TT_FRAME_WAIT && frame->stack) {
        tt_output_string(text, frame->stack->function->name);
        tt_output_string(text, *file ? ", " : "");
    }
    tt_output_string(text, *file ? tt_base_name(file) : frame->function ? frame->function->module : "");
    if (*file && !frame->function)
        tt_output_printf(text, ":%u", frame->stack ? frame->stack->line : frame->site->line);
}

static void add_row(struct tt_view *view, const struct tt_slow *slow, const struct tt_suspect *suspect,
                    struct tt_output *text) {
    const struct tt_frame *frame = suspect->frame;
    tt_view_style_row(view, is_named(slow, frame) ? TT_STYLE_BAD : TT_STYLE_PLAIN);
    tt_output_string(text, frame->name);
    if (frame->kind == TT_FRAME_WAIT && *frame->wait.object) {
        tt_output_string(text, " on ");
        tt_output_string(text, frame->wait.object);
    }
    add_text(view, text);
    tt_view_time(view, suspect->times.typical > 0 ? suspect->times.typical : NAN);
    tt_view_time(view, suspect->times.slow);
    tt_view_time(view, tt_suspect_excess(suspect));
    tt_view_printf(view, "%.0f%%", 100 * tt_suspect_excess(suspect) / (slow->slow - slow->typical));
    tt_view_time(view, tt_frame_is_programs(frame) ? suspect->own_slow - suspect->own_typical : NAN);
    if (slow->profile.has_samples)
        tt_table_number(&view->table, suspect->times.slow_samples > 0 ? suspect->times.slow_samples : NAN, 0);
    put_place(text, frame);
    add_text(view, text);
}

/* Innermost first, as a debugger has it. */
static void show_path(struct tt_view *view, const struct tt_slow *slow, const struct tt_cause *cause,
                      struct tt_output *text) {
    const struct tt_frame *all = slow->profile.frames.items, *frame = cause->suspect.frame;
    int length = 1;
    tt_output_clear(text);
    tt_output_string(text, cause->thread ? "Thread " : "Path");
    tt_output_string(text, cause->thread ? cause->thread->label : "");
    tt_output_string(text, ": ");
    tt_output_string(text, frame->name);
    for (frame = &all[frame->parent]; frame != all && !frame->thread && length <= LONGEST_PATH;
         frame = &all[frame->parent]) {
        if (!tt_frame_is_programs(frame))
            continue;
        tt_output_string(text, " < ");
        tt_output_string(text, length++ < LONGEST_PATH ? frame->name : "...");
    }
    if (length > 1)
        tt_view_line(view, TT_STYLE_PLAIN, tt_output_text(text));
}

static void show_rows(struct tt_view *view, const struct tt_slow *slow, struct tt_output *text) {
    static const char *const spare[] = {"slow", "own", "typical", "samples", NULL};
    const char *const figures[] = {"typical", "slow", "excess",
                                   "share",   "own",  slow->profile.has_samples ? "samples" : NULL};
    if (!tt_view_begin_table(view))
        return;
    view->table.fitting.spare = spare;
    tt_view_column(view, "function or wait", NULL, TT_ALIGN_LEFT);
    for (size_t i = 0; i < TT_COUNT(figures); i++)
        tt_view_column(view, figures[i], NULL, TT_ALIGN_RIGHT);
    tt_view_column(view, "code", NULL, TT_ALIGN_LEFT);
    for (size_t i = 0, rows = 0; i < slow->suspects.count && rows < MOST_ROWS; i++) {
        if (!deserves_row(slow, &slow->suspects.items[i]))
            continue;
        add_row(view, slow, &slow->suspects.items[i], text);
        rows++;
    }
    tt_view_end_table(view);
}

void tt_causes_show(struct tt_view *view, const struct tt_slow *slow) {
    struct tt_output text;
    if (tt_output_open_memory(&text)) {
        view->output.status = -ENOMEM;
        return;
    }
    tt_view_line(view, TT_STYLE_PLAIN, "");
    show_rows(view, slow, &text);
    if (slow->cause_count)
        tt_view_line(view, TT_STYLE_PLAIN, "");
    for (size_t i = 0; i < slow->cause_count && slow->causes[i].suspect.frame; i++)
        show_path(view, slow, &slow->causes[i], &text);
    tt_output_close(&text);
}
