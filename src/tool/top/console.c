#include "top/console.h"

#include "base/error.h"

#ifdef TT_HAS_NCURSES

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/terminal.h"

enum { ESCAPE_WAIT_MS = 50, RED_PAIR = 1 };

static SCREEN *screen;
static bool has_utf8, has_red;

/* endwin() is not safe in a signal handler, so what it would do is worked out beforehand. */
static struct termios modes_before;
static char farewell[256];

static void restore_and_die(int number) {
    ssize_t written = write(STDOUT_FILENO, farewell, strlen(farewell));
    (void)written;
    tcsetattr(STDOUT_FILENO, TCSANOW, &modes_before);
    raise(number);
}

static void add_to_farewell(const char *capability) {
    const char *code = tigetstr((char *)capability);
    bool is_usable = code && (intptr_t)code != -1;
    for (size_t length = strlen(farewell); is_usable && *code && length + 1 < sizeof farewell; code++) {
        bool is_delay = code[0] == '$' && code[1] == '<' && strchr(code, '>');
        if (is_delay)
            code = strchr(code, '>');
        else
            farewell[length++] = *code;
    }
}

static bool ends_program(int number) {
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < TT_COUNT(harmless); i++)
        if (number == harmless[i])
            return false;
    return true;
}

/* A signal that is ignored, or that has a handler, stays so. ncurses then leaves ours alone too. */
static void replace_handlers(void (*old)(int), void (*new)(int)) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (ends_program(number) && !sigaction(number, NULL, &action) && action.sa_handler == old)
            sigaction(number, &(struct sigaction){.sa_handler = new, .sa_flags = (int)SA_RESETHAND}, NULL);
    }
}

/* Asked first, because a newterm that fails leaks its screen. */
static bool can_move_cursor(void) {
    int reason;
    if (setupterm(NULL, STDOUT_FILENO, &reason) != OK)
        return false;
    bool can = tigetstr((char *)"cup") != NULL;
    del_curterm(cur_term);
    return can;
}

int tt_console_open(void) {
    setlocale(LC_CTYPE, "");
    has_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    tcgetattr(STDOUT_FILENO, &modes_before);
    replace_handlers(SIG_DFL, restore_and_die);
    screen = can_move_cursor() ? newterm(NULL, stdout, stdin) : NULL;
    if (!screen) {
        const char *kind = getenv("TERM");
        tt_console_close();
        return tt_error(ENOTSUP, "TERM is \"%.100s\", which is not known to move its cursor",
                        kind ? kind : "");
    }
    static const char *const undoings[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < TT_COUNT(undoings); i++)
        add_to_farewell(undoings[i]);
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_WAIT_MS);
    curs_set(0);
    has_red = tt_terminal_has_colour(STDOUT_FILENO) && start_color() == OK && use_default_colors() == OK &&
              init_pair(RED_PAIR, COLOR_RED, -1) == OK;
    return 0;
}

void tt_console_close(void) {
    if (screen) {
        endwin();
        delscreen(screen);
    }
    screen = NULL;
    replace_handlers(restore_and_die, SIG_DFL);
}

struct tt_console_size tt_console_clear(void) {
    erase();
    return (struct tt_console_size){LINES, COLS};
}

static wchar_t in_ascii(const char *character, size_t size) {
    static const char *const forms[] = {"µu", "↑^", "↓v", "←<", "→>", "▁_", "▂.",
                                        "▃-", "▄:", "▅=", "▆+", "▇*", "█#"};
    for (size_t i = 0; i < TT_COUNT(forms); i++)
        if (strncmp(forms[i], character, size) == 0)
            return (unsigned char)forms[i][size];
    return L'?';
}

static wchar_t showable(const char *character, size_t size) {
    wchar_t wide = (unsigned char)*character;
    if (size > 1 && !has_utf8)
        return in_ascii(character, size);
    bool is_known = size == 1 || (mbtowc(&wide, character, size) > 0 && wcwidth(wide) >= 0);
    return is_known ? wide : L'?';
}

void tt_console_put(int row, enum tt_look look, const char *text) {
    const attr_t looks[] = {[TT_LOOK_HEADING] = A_BOLD,
                            [TT_LOOK_DIM] = A_DIM,
                            [TT_LOOK_BAD] = has_red ? COLOR_PAIR(RED_PAIR) : A_BOLD,
                            [TT_LOOK_CHOSEN] = A_REVERSE};
    if (move(row, 0) == ERR)
        return;
    attrset(looks[look]);
    int room = COLS;
    for (size_t left = strlen(text), size; left && (size = tt_utf8_length(text, left)); left -= size) {
        wchar_t wide = showable(text, size);
        if (!room || wcwidth(wide) > room)
            break;
        addnwstr(&wide, 1);
        room -= wcwidth(wide);
        text += size;
    }
    for (; look == TT_LOOK_CHOSEN && room > 0; room--)
        addch(' ');
    attrset(A_NORMAL);
}

void tt_console_show(void) {
    refresh();
}

int tt_console_read_key(int wait_ms) {
    static const int keys[][2] = {
        {KEY_UP, TT_KEY_UP},        {KEY_DOWN, TT_KEY_DOWN},       {KEY_LEFT, TT_KEY_LEFT},
        {KEY_RIGHT, TT_KEY_RIGHT},  {KEY_PPAGE, TT_KEY_PAGE_UP},   {KEY_NPAGE, TT_KEY_PAGE_DOWN},
        {KEY_HOME, TT_KEY_HOME},    {KEY_END, TT_KEY_END},         {KEY_ENTER, TT_KEY_ENTER},
        {'\r', TT_KEY_ENTER},       {KEY_BACKSPACE, TT_KEY_ERASE}, {'\b', TT_KEY_ERASE},
        {KEY_RESIZE, TT_KEY_RESIZE}};
    timeout(wait_ms);
    int key = getch();
    for (size_t i = 0; i < TT_COUNT(keys); i++)
        if (key == keys[i][0])
            return keys[i][1];
    /* Where SIGHUP is ignored, nothing else would end us. */
    struct pollfd input = {.fd = STDIN_FILENO};
    if (key == ERR && poll(&input, 1, 0) > 0)
        return TT_KEY_HANG_UP;
    return key == ERR || key > UINT8_MAX ? TT_KEY_NONE : key;
}

#else

int tt_console_open(void) {
    return tt_error(ENOTSUP, "this build has no ncurses, and so no full screen or keys; install "
                             "libncurses-dev and build again");
}

/* Nothing calls these, since opening fails. */
void tt_console_close(void) {}

struct tt_console_size tt_console_clear(void) {
    return (struct tt_console_size){0};
}

void tt_console_put(int row, enum tt_look look, const char *text) {
    (void)row, (void)look, (void)text;
}

void tt_console_show(void) {}

int tt_console_read_key(int wait_ms) {
    (void)wait_ms;
    return TT_KEY_HANG_UP;
}

#endif
