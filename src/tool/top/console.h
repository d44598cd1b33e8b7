/* The terminal as a grid of lines and a source of keys. This is the only user of ncurses. Whichever signal
 * ends the program, short of SIGKILL, the terminal is first put back as it was. */
#ifndef TT_TOP_CONSOLE_H
#define TT_TOP_CONSOLE_H

#include <stdbool.h>

enum tt_look { TT_LOOK_PLAIN, TT_LOOK_HEADING, TT_LOOK_DIM, TT_LOOK_BAD, TT_LOOK_CHOSEN };

/* Other keys are their bytes. */
enum tt_key {
    TT_KEY_NONE,
    TT_KEY_ENTER = '\n',
    TT_KEY_ESCAPE = 27,
    TT_KEY_ERASE = 127,
    TT_KEY_UP = 256,
    TT_KEY_DOWN,
    TT_KEY_LEFT,
    TT_KEY_RIGHT,
    TT_KEY_PAGE_UP,
    TT_KEY_PAGE_DOWN,
    TT_KEY_HOME,
    TT_KEY_END,
    TT_KEY_RESIZE,
    TT_KEY_HANG_UP,
};

struct tt_console_size {
    int rows, columns;
};

/* On stdin and stdout. Returns 0, or -ENOTSUP with the message set. */
int tt_console_open(void);
void tt_console_close(void);

/* Starts a blank picture, which tt_console_show() puts on the terminal. */
struct tt_console_size tt_console_clear(void);

/* Escaped UTF-8. What passes the right edge is cut, and a terminal without UTF-8 gets ASCII in its place. */
void tt_console_put(int row, enum tt_look look, const char *text);
void tt_console_show(void);

/* Gives TT_KEY_NONE if none comes in that time. */
int tt_console_read_key(int wait_ms);

#endif
