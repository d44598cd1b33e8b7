/* How `summary`, `slow` and `diff` put their results on stdout: tables, in colour on a terminal. */
#ifndef TT_REPORT_VIEW_H
#define TT_REPORT_VIEW_H

#include "base/table.h"
#include "read/event.h"

enum tt_style { TT_STYLE_PLAIN, TT_STYLE_BOLD, TT_STYLE_DIM, TT_STYLE_BAD, TT_STYLE_GOOD };

struct tt_view {
    struct tt_output output;
    enum tt_table_format format;
    bool is_for_people; /* neither CSV nor JSON */
    bool is_terminal, has_colour;
    size_t room; /* the terminal's width, or 0 */

    struct tt_table table;
    struct tt_output lines;   /* the table, before it is coloured */
    TT_ARRAY(uint8_t) styles; /* by line */
};

/* Both return 0, or -errno with the message set. */
int tt_view_start(struct tt_view *view, enum tt_table_format format);
int tt_view_finish(struct tt_view *view);

/* Text of any kind, escaped and wrapped, and a newline. */
void tt_view_line(struct tt_view *view, enum tt_style style, const char *text);

/* Between these, fill in view->table. The first returns false when memory runs out. */
bool tt_view_begin_table(struct tt_view *view);
void tt_view_end_table(struct tt_view *view);

/* Names a column for people and for programs. Those whose name here is NULL do not get it. */
void tt_view_column(struct tt_view *view, const char *title, const char *key, enum tt_align align);

/* Call it before the row's first cell. */
void tt_view_style_row(struct tt_view *view, enum tt_style style);

/* In the unit of tt_time. NaN gives an empty cell. */
void tt_view_time(struct tt_view *view, double time);

/* Text that we made ourselves. */
void tt_view_printf(struct tt_view *view, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline const char *tt_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
