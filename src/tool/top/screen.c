/* Lays the lines of `top` out on the console, and draws them again at each key and each interval. */
#include <stdlib.h>

#include "base/error.h"
#include "clock/clock.h"
#include "top/console.h"
#include "top/keys.h"
#include "top/lines.h"
#include "top/top.h"

enum {
    HEAD_ROWS = 3, /* the title, the losses and a blank */
};

struct screen {
    const struct tt_scoreboard *board;
    struct tt_controls controls;
    struct tt_listing listing;
    struct tt_story *chosen; /* a copy of the story that is marked, since the board moves on; or NULL */
    struct tt_console_size size;
    struct tt_output line;
    int next_row;
};

static int clamp(int value, int least, int most) {
    value = value > most ? most : value;
    return value < least ? least : value;
}

/* Draws the line that has been made. The last row is kept for the keys. */
static void put_line(struct screen *screen, enum tt_look look) {
    if (screen->next_row < screen->size.rows - 1)
        tt_console_put(screen->next_row, look, tt_output_text(&screen->line));
    screen->next_row++;
    tt_output_clear(&screen->line);
}

static void draw_steps(struct screen *screen) {
    struct tt_controls *controls = &screen->controls;
    const struct tt_story *story = controls->opened;
    tt_line_story(&screen->line, screen->board, story);
    put_line(screen, TT_LOOK_CHOSEN);
    screen->next_row++;
    tt_line_step_heading(&screen->line, story);
    put_line(screen, TT_LOOK_HEADING);
    int count = (int)story->steps.count;
    controls->page = clamp(screen->size.rows - 1 - screen->next_row, 1, count);
    controls->first_step = clamp(controls->first_step, 0, count - controls->page);
    for (int i = controls->first_step; i < controls->first_step + controls->page; i++)
        put_line(screen, tt_line_step(&screen->line, story, i) ? TT_LOOK_BAD : TT_LOOK_PLAIN);
}

static void draw_rows(struct screen *screen, int height) {
    struct tt_controls *controls = &screen->controls;
    int count = (int)screen->listing.rows.count, history = tt_line_history_for(screen->size.columns);
    controls->first_row = clamp(controls->first_row, 0, count - height);
    tt_line_row_heading(&screen->line, &controls->choice, history);
    put_line(screen, controls->is_in_rows ? TT_LOOK_CHOSEN : TT_LOOK_HEADING);
    if (!count) {
        tt_line_no_rows(&screen->line, &controls->choice);
        put_line(screen, TT_LOOK_PLAIN);
    }
    for (int i = controls->first_row; i < count && i < controls->first_row + height; i++) {
        tt_line_row(&screen->line, screen->board, &screen->listing, i, history);
        put_line(screen, TT_LOOK_PLAIN);
    }
    if (count > height)
        tt_output_printf(&screen->line, "rows %d to %d of %d", controls->first_row + 1,
                         controls->first_row + height, count);
    put_line(screen, TT_LOOK_DIM);
}

/* Until the user moves off it, the choice is whichever is slowest. */
static int settle_choice(struct screen *screen) {
    struct tt_controls *controls = &screen->controls;
    const struct tt_listing *listing = &screen->listing;
    for (size_t i = 0; i < listing->story_count; i++)
        if (listing->stories[i]->serial == controls->chosen_serial)
            controls->chosen = (int)i;
    controls->chosen = clamp(controls->chosen, 0, (int)listing->story_count - 1);
    tt_story_free(screen->chosen);
    screen->chosen = NULL;
    if (!listing->story_count)
        return 0;
    controls->chosen_serial = controls->chosen ? listing->stories[controls->chosen]->serial : 0;
    return (screen->chosen = tt_story_copy(listing->stories[controls->chosen])) ? 0 : -ENOMEM;
}

static void draw_stories(struct screen *screen, int height) {
    const struct tt_controls *controls = &screen->controls;
    tt_line_story_heading(&screen->line, screen->board);
    put_line(screen, TT_LOOK_HEADING);
    int first = controls->chosen >= height ? controls->chosen - height + 1 : 0;
    for (int i = first; i < (int)screen->listing.story_count && i < first + height; i++) {
        tt_line_story(&screen->line, screen->board, screen->listing.stories[i]);
        put_line(screen, i == controls->chosen && !controls->is_in_rows ? TT_LOOK_CHOSEN : TT_LOOK_PLAIN);
    }
}

/* The rows take what they need, but leave the stories a third. */
static void draw_lists(struct screen *screen) {
    enum { OTHER_LINES = HEAD_ROWS + 4 }; /* two headings, the line between the lists, and the keys */
    int room = screen->size.rows - OTHER_LINES;
    int for_stories = clamp(room / 3, 0, (int)screen->listing.story_count);
    int for_rows = clamp((int)screen->listing.rows.count, 1, room - for_stories);
    for_stories = clamp(room - for_rows, 1, TT_SCOREBOARD_SLOWEST);
    screen->controls.page = screen->controls.is_in_rows ? for_rows : for_stories;
    draw_rows(screen, for_rows);
    draw_stories(screen, for_stories);
}

static int draw(struct screen *screen) {
    if (tt_listing_make(&screen->listing, screen->board, &screen->controls.choice) || settle_choice(screen))
        return -ENOMEM;
    screen->size = tt_console_clear();
    screen->next_row = 0;
    tt_line_title(&screen->line, screen->board, &screen->listing);
    put_line(screen, TT_LOOK_HEADING);
    put_line(screen, tt_line_losses(&screen->line, screen->board) ? TT_LOOK_BAD : TT_LOOK_PLAIN);
    screen->next_row = HEAD_ROWS;
    if (screen->controls.opened)
        draw_steps(screen);
    else
        draw_lists(screen);
    tt_controls_describe(&screen->controls, &screen->line);
    tt_console_put(screen->size.rows - 1, TT_LOOK_DIM, tt_output_text(&screen->line));
    tt_output_clear(&screen->line);
    tt_console_show();
    return screen->line.status ? tt_error_no_memory() : 0;
}

static int run(struct screen *screen, struct tt_watch *watch, uint64_t interval_ns) {
    int status = 0;
    for (uint64_t due_ns = 0; !status && !screen->controls.is_done;) {
        if (tt_clock_raw_ns() >= due_ns) {
            status = tt_watch_update(watch);
            status = status ? status : draw(screen);
            due_ns = tt_clock_raw_ns() + interval_ns;
        }
        int wait_ms = status ? status : tt_watch_poll(watch);
        if (wait_ms < 0)
            return wait_ms;
        int key = tt_console_read_key(wait_ms);
        if (key != TT_KEY_NONE) {
            status = tt_controls_press(&screen->controls, key, screen->chosen);
            status = status ? status : draw(screen);
        }
    }
    return status;
}

int tt_top_show_screen(struct tt_watch *watch, const struct tt_top_options *options) {
    struct screen screen = {.board = &watch->board, .controls.choice = options->choice};
    if (tt_output_open_memory(&screen.line))
        return -ENOMEM;
    int status = tt_console_open();
    if (!status) {
        status = run(&screen, watch, options->interval_ns);
        tt_console_close();
    }
    tt_story_free(screen.chosen);
    tt_story_free(screen.controls.opened);
    free(screen.listing.rows.items);
    tt_output_close(&screen.line);
    return status;
}
