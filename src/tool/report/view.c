#include "report/view.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/terminal.h"
#include "report/stdout.h"

int tt_view_start(struct tt_view *view, enum tt_table_format format) {
    *view = (struct tt_view){
        .format = format, .is_for_people = format == TT_TABLE_TEXT, .is_terminal = isatty(STDOUT_FILENO)};
    view->has_colour = view->is_for_people && tt_terminal_has_colour(STDOUT_FILENO);
    int status = tt_output_open_fd(&view->output, STDOUT_FILENO);
    view->room = tt_terminal_room(&view->output);
    return status;
}

int tt_view_finish(struct tt_view *view) {
    free(view->styles.items);
    return tt_stdout_close(&view->output, 0);
}

static void write_line(struct tt_view *view, enum tt_style style, const char *escaped) {
    static const char *const codes[] = {[TT_STYLE_BOLD] = "\033[1m",
                                        [TT_STYLE_DIM] = "\033[2m",
                                        [TT_STYLE_BAD] = "\033[31m",
                                        [TT_STYLE_GOOD] = "\033[32m"};
    bool is_styled = view->has_colour && style != TT_STYLE_PLAIN;
    tt_output_string(&view->output, is_styled ? codes[style] : "");
    tt_terminal_wrap(&view->output, escaped, view->room, 0);
    tt_output_string(&view->output, is_styled ? "\033[0m\n" : "\n");
}

void tt_view_line(struct tt_view *view, enum tt_style style, const char *text) {
    struct tt_output escaped;
    if (tt_output_open_memory(&escaped) == 0) {
        tt_escape_line(&escaped, text, strlen(text));
        write_line(view, style, tt_output_text(&escaped));
    }
    if (!escaped.start || tt_output_close(&escaped))
        view->output.status = -ENOMEM;
}

bool tt_view_begin_table(struct tt_view *view) {
    view->styles.count = 0;
    if (view->has_colour && tt_output_open_memory(&view->lines)) {
        view->output.status = -ENOMEM;
        return false;
    }
    if (tt_table_open(&view->table, view->has_colour ? &view->lines : &view->output, view->format) == 0) {
        view->table.fitting.room = view->room;
        return true;
    }
    if (view->has_colour)
        tt_output_close(&view->lines);
    view->output.status = -ENOMEM;
    return false;
}

void tt_view_end_table(struct tt_view *view) {
    size_t rows = view->table.columns.count ? view->table.cell_count / view->table.columns.count : 0;
    tt_table_close(&view->table);
    if (!view->has_colour)
        return;
    char *rest = (char *)tt_output_text(&view->lines);
    for (size_t i = 0; !view->lines.status && rest && *rest; i++) {
        enum tt_style style = i < view->styles.count ? view->styles.items[i] : TT_STYLE_PLAIN;
        write_line(view, i && i <= rows ? style : TT_STYLE_DIM, strsep(&rest, "\n"));
    }
    if (tt_output_close(&view->lines))
        view->output.status = -ENOMEM;
}

void tt_view_column(struct tt_view *view, const char *title, const char *key, enum tt_align align) {
    const char *name = view->is_for_people ? title : key;
    if (name)
        tt_table_column(&view->table, name, align);
}

void tt_view_style_row(struct tt_view *view, enum tt_style style) {
    if (!view->has_colour || !view->table.columns.count)
        return;
    size_t line = 1 + view->table.cell_count / view->table.columns.count;
    uint8_t *slot = tt_array_at(&view->styles, line);
    if (slot)
        *slot = style;
}

void tt_view_time(struct tt_view *view, double time) {
    char text[TT_NUMBER_ROOM];
    time = fabs(time) <= 0.5 ? 0 : time; /* never "-0.0" */
    if (view->is_for_people && !isnan(time))
        tt_table_text(&view->table, tt_duration_text(text, time / TT_TIME_PER_NS));
    else
        tt_table_number(&view->table, time / TT_TIME_PER_NS, 1);
}

void tt_view_printf(struct tt_view *view, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    tt_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tt_table_text(&view->table, text);
}
