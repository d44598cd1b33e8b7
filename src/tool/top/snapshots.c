#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/terminal.h"
#include "clock/clock.h"
#include "report/stdout.h"
#include "top/lines.h"
#include "top/top.h"

enum { STORIES_SHOWN = 5 };

static void write_stories(struct tt_output *output, const struct tt_scoreboard *board,
                          const struct tt_listing *listing) {
    tt_output_char(output, '\n');
    tt_line_story_heading(output, board);
    for (size_t i = 0; i < listing->story_count && i < STORIES_SHOWN; i++) {
        tt_output_char(output, '\n');
        tt_line_story(output, board, listing->stories[i]);
    }
    tt_output_string(output, "\n\nSteps of the slowest:\n");
    tt_line_step_heading(output, listing->stories[0]);
    for (size_t i = 0; i < listing->stories[0]->steps.count; i++) {
        tt_output_char(output, '\n');
        tt_line_step(output, listing->stories[0], i);
    }
    tt_output_char(output, '\n');
}

static void write_snapshot(struct tt_output *output, const struct tt_scoreboard *board,
                           const struct tt_listing *listing, const struct tt_choice *choice, int history) {
    tt_line_title(output, board, listing);
    tt_output_char(output, '\n');
    tt_line_losses(output, board);
    tt_output_string(output, "\n\n");
    if (listing->rows.count)
        tt_line_row_heading(output, choice, history);
    else
        tt_line_no_rows(output, choice);
    for (size_t i = 0; i < listing->rows.count; i++) {
        tt_output_char(output, '\n');
        tt_line_row(output, board, listing, i, history);
    }
    tt_output_char(output, '\n');
    if (listing->story_count)
        write_stories(output, board, listing);
}

/* As on the screen, a line is cut at the terminal's edge. */
static void write_fitted(struct tt_output *output, const char *text, size_t room) {
    while (*text) {
        size_t length = strcspn(text, "\n");
        bool fits = tt_terminal_width_of(text, length) <= room;
        tt_output_bytes(output, text, fits ? length : tt_terminal_bytes_within(text, length, room - 1));
        tt_output_string(output, fits ? "\n" : "…\n");
        text += length + !!text[length];
    }
}

static int show_snapshot(struct tt_output *output, const struct tt_scoreboard *board,
                         const struct tt_listing *listing, const struct tt_choice *choice) {
    size_t room = tt_terminal_room(output);
    struct tt_output whole;
    if (tt_output_open_memory(&whole))
        return -ENOMEM;
    write_snapshot(&whole, board, listing, choice, room ? tt_line_history_for((int)room) : TT_SECONDS_KEPT);
    write_fitted(output, tt_output_text(&whole), room ? room : SIZE_MAX);
    return tt_output_close(&whole);
}

/* Or until the process ends. */
static int watch_until(struct tt_watch *watch, uint64_t due_ns) {
    for (uint64_t now_ns;
         watch->board.state == TT_SCOREBOARD_LIVE && (now_ns = tt_clock_raw_ns()) < due_ns;) {
        int wait_ms = tt_watch_poll(watch);
        if (wait_ms < 0)
            return wait_ms;
        uint64_t left_ms = (due_ns - now_ns) / 1000000 + 1;
        poll(NULL, 0, left_ms < (uint64_t)wait_ms ? (int)left_ms : wait_ms);
    }
    return tt_watch_update(watch);
}

int tt_top_print_snapshots(struct tt_watch *watch, const struct tt_top_options *options) {
    struct tt_listing listing = {0};
    struct tt_output output;
    if (tt_output_open_fd(&output, STDOUT_FILENO))
        return -ENOMEM;
    int status = 0;
    for (uint64_t shown = 1;
         !status && !(status = tt_listing_make(&listing, &watch->board, &options->choice)); shown++) {
        tt_output_string(&output, shown > 1 ? "\n" : "");
        status = show_snapshot(&output, &watch->board, &listing, &options->choice);
        if (status || tt_output_flush(&output) || shown == options->count ||
            watch->board.state != TT_SCOREBOARD_LIVE)
            break;
        status = watch_until(watch, tt_clock_raw_ns() + options->interval_ns);
    }
    free(listing.rows.items);
    return tt_stdout_close(&output, status);
}
