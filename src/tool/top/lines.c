#include "top/lines.h"

#include <inttypes.h>
#include <time.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/terminal.h"
#include "report/view.h"

enum { FIGURE_WIDTH = 9, THREAD_WIDTH = 14, DEEPEST_INDENT = 12 };

static void put_text(struct tt_output *line, const char *text) {
    tt_escape_line(line, text, strlen(text));
}

static void pad(struct tt_output *line, const char *text, size_t width) {
    size_t taken = tt_terminal_width_of(text, strlen(text));
    tt_output_repeat(line, ' ', taken < width ? width - taken : 0);
}

static void put_figure(struct tt_output *line, const char *text) {
    pad(line, text, FIGURE_WIDTH);
    tt_output_string(line, text);
}

static const char *duration(char text[TT_NUMBER_ROOM], tt_time time) {
    return tt_duration_text(text, (double)time / TT_TIME_PER_NS);
}

static void put_duration(struct tt_output *line, tt_time time, bool is_known) {
    char text[TT_NUMBER_ROOM];
    put_figure(line, is_known ? duration(text, time) : "-");
}

static void put_thread(struct tt_output *line, const char *label) {
    tt_output_printf(line, "  %s", label);
    pad(line, label, THREAD_WIDTH);
    tt_output_string(line, "  ");
}

/* With no wall clock, the seconds since the trace's start. */
static void put_moment(struct tt_output *line, const struct tt_scoreboard *board, tt_time time,
                       bool is_fine) {
    uint64_t wall_ms = ((uint64_t)board->zero_wall_ns + (uint64_t)time / TT_TIME_PER_NS) / 1000000;
    struct tm day;
    if (!board->zero_wall_ns || !localtime_r(&(time_t){(time_t)(wall_ms / 1000)}, &day)) {
        tt_output_printf(line, "%*.3f s", is_fine ? 10 : 0, (double)time / TT_SECOND);
        return;
    }
    tt_output_printf(line, "%02d:%02d:%02d", day.tm_hour, day.tm_min, day.tm_sec);
    if (is_fine)
        tt_output_printf(line, ".%03d", (int)(wall_ms % 1000));
}

void tt_line_title(struct tt_output *line, const struct tt_scoreboard *board,
                   const struct tt_listing *listing) {
    static const char *const states[] = {[TT_SCOREBOARD_LIVE] = "live",
                                         [TT_SCOREBOARD_ENDED] = "the process has ended",
                                         [TT_SCOREBOARD_SAVED] = "saved trace"};
    char text[TT_NUMBER_ROOM];
    put_moment(line, board, board->now, false);
    tt_output_printf(line, "  %s  ", states[board->state]);
    if (listing->window >= (TT_SCOREBOARD_WINDOW - 1) * TT_SECOND)
        tt_output_printf(line, "last %d s  ", TT_SCOREBOARD_WINDOW);
    else
        tt_output_printf(line, "last %s  ", duration(text, listing->window > 0 ? listing->window : 0));
    put_text(line, board->title);
}

bool tt_line_losses(struct tt_output *line, const struct tt_scoreboard *board) {
    const char *const first = " ", *joint = first;
    tt_output_string(line, "Lost:");
    if (board->missed_events >= 1) {
        tt_output_printf(line, "%sabout %.0f events overwritten (raise TIMETRACE_RING)", joint,
                         board->missed_events);
        joint = "; ";
    }
    if (board->dropped_events) {
        tt_output_printf(line, "%s%" PRIu64 " event%s dropped (raise TIMETRACE_MEMORY)", joint,
                         board->dropped_events, tt_plural(board->dropped_events));
        joint = "; ";
    }
    if (board->gaps) {
        tt_output_printf(line, "%s%" PRIu64 " gap%s, last at ", joint, board->gaps, tt_plural(board->gaps));
        put_moment(line, board, board->last_gap, false);
        joint = "; ";
    }
    if (board->unpaired_ends) {
        tt_output_printf(line, "%sthe begin of %" PRIu64 " end%s", joint, board->unpaired_ends,
                         tt_plural(board->unpaired_ends));
        joint = "; ";
    }
    if (board->damage[0]) {
        tt_output_string(line, joint);
        put_text(line, board->damage);
        joint = "; ";
    }
    tt_output_string(line, joint == first ? " nothing" : "");
    return joint != first;
}

static const char *column_title(char text[TT_NUMBER_ROOM], const struct tt_choice *choice,
                                enum tt_sort column) {
    bool rises = choice->is_reversed != (column == TT_SORT_NAME);
    const char *arrow = column != choice->sort ? "" : rises ? "↑" : "↓";
    tt_snprintf(text, TT_NUMBER_ROOM, "%s%s%s", arrow, tt_sort_names[column],
                column == TT_SORT_RATE ? "/s" : "");
    return text;
}

int tt_line_history_for(int columns) {
    enum { FIGURES_AND_SHORT_NAME = 72, SHORTEST = 12 };
    int room = columns - FIGURES_AND_SHORT_NAME;
    return room < 0 ? 0 : room < SHORTEST ? SHORTEST : room < TT_SECONDS_KEPT ? room : TT_SECONDS_KEPT;
}

void tt_line_row_heading(struct tt_output *line, const struct tt_choice *choice, int history) {
    char text[TT_NUMBER_ROOM];
    for (enum tt_sort column = TT_SORT_RATE; column < TT_SORTS; column++)
        put_figure(line, column_title(text, choice, column));
    if (history) {
        tt_snprintf(text, sizeof text, "p99, %d s", history);
        tt_output_printf(line, "  %-*s", history, text);
    }
    tt_output_printf(line, "  kind     %s", column_title(text, choice, TT_SORT_NAME));
}

static void put_rate(struct tt_output *line, uint64_t count, tt_time window) {
    char text[TT_NUMBER_ROOM] = "-";
    double rate = window > 0 ? (double)count * TT_SECOND / (double)window : 0;
    if (rate >= 1e7)
        tt_snprintf(text, sizeof text, "%.0fM", rate / 1e6);
    else if (window > 0)
        tt_snprintf(text, sizeof text, "%.*f", count && rate < 100, rate);
    put_figure(line, text);
}

/* A bar for each second that has any, as tall as its p99 against the row's highest. */
static void put_history(struct tt_output *line, const struct tt_seconds *seconds, int64_t last, int count) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    struct tt_figures figures[TT_SECONDS_KEPT];
    tt_time highest = 1;
    for (int i = 0; i < count; i++) {
        int64_t second = last - count + 1 + i;
        figures[i] = tt_seconds_figures(seconds, second, second);
        highest = figures[i].p99 > highest ? figures[i].p99 : highest;
    }
    tt_output_string(line, count ? "  " : "");
    for (int i = 0; i < count; i++) {
        size_t bar = (size_t)((double)figures[i].p99 / (double)highest * 8);
        tt_output_string(line,
                         figures[i].count ? bars[bar < TT_COUNT(bars) ? bar : TT_COUNT(bars) - 1] : " ");
    }
}

void tt_line_row(struct tt_output *line, const struct tt_scoreboard *board, const struct tt_listing *listing,
                 size_t index, int history) {
    const struct tt_scoreboard_row *row = listing->rows.items[index].row;
    const struct tt_figures *figures = &listing->rows.items[index].figures;
    put_rate(line, figures->count, listing->window);
    put_duration(line, figures->median, figures->count);
    put_duration(line, figures->p99, figures->count);
    put_duration(line, figures->max, figures->count);
    put_history(line, &row->seconds, board->now / TT_SECOND, history);
    tt_output_string(line, row->is_request ? "  request  " : "  span     ");
    put_text(line, row->name);
}

void tt_line_no_rows(struct tt_output *line, const struct tt_choice *choice) {
    tt_output_string(line, "No request or span ");
    if (choice->filter[0]) {
        tt_output_string(line, "with \"");
        put_text(line, choice->filter);
        tt_output_string(line, "\" in its name ");
    }
    tt_output_printf(line, "has ended in the last %d s.", TT_SECONDS_KEPT);
}

void tt_line_story_heading(struct tt_output *line, const struct tt_scoreboard *board) {
    put_figure(line, "took");
    tt_output_printf(line, "  %-12s", "began");
    put_thread(line, "thread");
    tt_output_printf(line, "slowest %s of the last %d s", board->has_requests ? "requests" : "outer spans",
                     TT_SECONDS_KEPT);
}

void tt_line_story(struct tt_output *line, const struct tt_scoreboard *board, const struct tt_story *story) {
    put_duration(line, story->took, true);
    tt_output_string(line, "  ");
    put_moment(line, board, story->begin, true);
    put_thread(line, story->thread);
    put_text(line, story->message);
}

void tt_line_step_heading(struct tt_output *line, const struct tt_story *story) {
    put_figure(line, "at");
    put_figure(line, "step");
    tt_output_string(line, "  ");
    put_thread(line, "thread");
    tt_output_string(line, "event");
    if (story->left_out)
        tt_output_printf(line, " (the first %" PRIu64 " are left out)", story->left_out);
}

bool tt_line_step(struct tt_output *line, const struct tt_story *story, size_t index) {
    const struct tt_story_step *steps = story->steps.items, *step = &steps[index];
    size_t longest = 0;
    for (size_t i = 1; i < story->steps.count; i++)
        longest = steps[i].step > steps[longest].step ? i : longest;
    /* The steps that are left out may have been longer. */
    bool is_longest = index && index == longest && step->step >= steps[0].at;
    put_duration(line, step->at, true);
    put_duration(line, step->step, index);
    tt_output_string(line, is_longest ? " >" : "  ");
    put_thread(line, step->thread);
    tt_output_repeat(line, ' ', (size_t)2 * (step->depth < DEEPEST_INDENT ? step->depth : DEEPEST_INDENT));
    tt_output_string(line, step->is_queue ? "in the queue until " : "");
    put_text(line, step->message);
    return is_longest;
}
