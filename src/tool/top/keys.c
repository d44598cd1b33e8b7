#include "top/keys.h"

#include <errno.h>

#include "base/escape.h"
#include "top/console.h"

enum { FAR = 1 << 24 };

static void type_filter(struct tt_controls *controls, int key) {
    char *filter = controls->choice.filter;
    size_t length = strlen(filter);
    if (key == TT_KEY_ERASE && length) {
        do
            length--;
        while (length && (filter[length] & 0xc0) == 0x80);
    } else if (key == TT_KEY_ESCAPE) {
        length = 0;
    } else if (key >= ' ' && key <= UINT8_MAX && key != TT_KEY_ERASE &&
               length + 1 < sizeof controls->choice.filter) {
        filter[length++] = (char)key;
    }
    filter[length] = '\0';
    controls->is_typing = key != TT_KEY_ESCAPE && key != TT_KEY_ENTER;
}

/* In lines; 0 for a key that does not move. */
static int motion_of(int key, int page) {
    const int motions[][2] = {
        {TT_KEY_UP, -1},          {'k', -1},           {TT_KEY_DOWN, 1}, {'j', 1}, {TT_KEY_PAGE_UP, -page},
        {TT_KEY_PAGE_DOWN, page}, {TT_KEY_HOME, -FAR}, {TT_KEY_END, FAR}};
    for (size_t i = 0; i < TT_COUNT(motions); i++)
        if (key == motions[i][0])
            return motions[i][1];
    return 0;
}

static void press_in_story(struct tt_controls *controls, int key) {
    controls->first_step += motion_of(key, controls->page);
    if (key == TT_KEY_ESCAPE || key == TT_KEY_ENTER || key == TT_KEY_LEFT || key == TT_KEY_ERASE) {
        tt_story_free(controls->opened);
        controls->opened = NULL;
    }
}

static int press_in_lists(struct tt_controls *controls, int key, const struct tt_story *chosen) {
    struct tt_choice *choice = &controls->choice;
    int motion = motion_of(key, controls->page);
    if (motion && controls->is_in_rows) {
        controls->first_row += motion;
    } else if (motion) {
        controls->chosen += motion;
        controls->chosen_serial = 0;
    } else if (key == 's' || key == TT_KEY_RIGHT || key == TT_KEY_LEFT) {
        choice->sort = (choice->sort + (key == TT_KEY_LEFT ? TT_SORTS - 1 : 1)) % TT_SORTS;
    } else if (key == 'r') {
        choice->is_reversed = !choice->is_reversed;
    } else if (key == '/' || key == TT_KEY_ESCAPE) {
        choice->filter[0] = '\0';
        controls->is_typing = key == '/';
    } else if (key == '\t') {
        controls->is_in_rows = !controls->is_in_rows;
    } else if (key == TT_KEY_ENTER && chosen) {
        controls->first_step = 0;
        return (controls->opened = tt_story_copy(chosen)) ? 0 : -ENOMEM;
    }
    return 0;
}

int tt_controls_press(struct tt_controls *controls, int key, const struct tt_story *chosen) {
    if (key == TT_KEY_HANG_UP || (key == 'q' && !controls->is_typing))
        controls->is_done = true;
    else if (controls->is_typing)
        type_filter(controls, key);
    else if (controls->opened)
        press_in_story(controls, key);
    else
        return press_in_lists(controls, key, chosen);
    return 0;
}

void tt_controls_describe(const struct tt_controls *controls, struct tt_output *line) {
    const char *filter = controls->choice.filter;
    if (controls->opened) {
        tt_output_string(line, "q quit  Esc back  ↑↓ scroll");
        return;
    }
    if (controls->is_typing || *filter) {
        tt_output_string(line, "Filter: ");
        tt_escape_line(line, filter, strlen(filter));
        tt_output_string(line, controls->is_typing ? "_  Enter keep  Esc clear" : "  Esc clear  ");
    }
    if (!controls->is_typing)
        tt_output_printf(line, "q quit  s sort  r reverse  / filter  %s",
                         controls->is_in_rows ? "↑↓ scroll  Tab slowest"
                                              : "↑↓ choose  Enter steps  Tab rows");
}
