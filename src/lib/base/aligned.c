#include "base/aligned.h"

#include "base/escape.h"
#include "base/terminal.h"

/* A name of COMFORTABLE columns is worth more than a spare figure, and one of LEAST more than any figure. */
enum { GAP = 2, COMFORTABLE = 28, LEAST = 12 };

struct layout {
    struct tt_column *columns, *end;
    size_t longest; /* to which texts are shortened */
    bool shortens_all;
};

static size_t shown_width(const struct layout *layout, const struct tt_column *column) {
    bool may_shorten = layout->shortens_all || column->align == TT_ALIGN_LEFT;
    return may_shorten && column->width > layout->longest ? layout->longest : column->width;
}

static bool fits(const struct layout *layout, size_t room) {
    size_t width = 0;
    for (const struct tt_column *column = layout->columns; column < layout->end; column++)
        width += column->is_dropped ? 0 : shown_width(layout, column) + GAP;
    return width <= room + GAP;
}

/* The first column is spared, since a user may have given it any name. */
static void drop_named(struct layout *layout, const char *name) {
    for (struct tt_column *column = layout->columns + 1; column < layout->end; column++)
        column->is_dropped |= strcmp(column->name, name) == 0;
}

static void fit(struct layout *layout, struct tt_fitting fitting) {
    layout->longest = COMFORTABLE;
    for (const char *const *name = fitting.spare; name && *name && !fits(layout, fitting.room); name++)
        drop_named(layout, *name);
    layout->longest = LEAST;
    for (struct tt_column *column = layout->end - 1; column > layout->columns && !fits(layout, fitting.room);
         column--)
        column->is_dropped |= column->align == TT_ALIGN_RIGHT;
    layout->shortens_all = !fits(layout, fitting.room);
    for (layout->longest = fitting.room; layout->longest > 1 && !fits(layout, fitting.room);)
        layout->longest--;
}

/* Returns the width that it wrote, which a wide character may leave one short of `most`. */
static size_t write_shortened(struct tt_output *output, const char *cell, size_t most) {
    size_t length = strlen(cell), width = tt_terminal_width_of(cell, length), tail = (most - 1) / 3;
    size_t head_end = tt_terminal_bytes_within(cell, length, most - 1 - tail);
    size_t tail_start = tt_terminal_bytes_within(cell, length, width - tail);
    if (tt_terminal_width_of(cell + tail_start, length - tail_start) > tail)
        tail_start += tt_utf8_length(cell + tail_start, length - tail_start);
    tt_output_bytes(output, cell, head_end);
    tt_output_string(output, "…");
    tt_output_string(output, cell + tail_start);
    return tt_terminal_width_of(cell, head_end) + 1 +
           tt_terminal_width_of(cell + tail_start, length - tail_start);
}

/* Spaces are owed, and written only before more text, so that no line ends in them. Returns those now owed.
 */
static size_t write_cell(struct tt_output *output, const char *cell, enum tt_align align, size_t room,
                         size_t owed) {
    size_t width = tt_terminal_width_of(cell, strlen(cell));
    if (!*cell)
        return owed + room;
    size_t before = align == TT_ALIGN_RIGHT && width < room ? room - width : 0;
    tt_output_repeat(output, ' ', owed + before);
    if (width > room)
        return room - write_shortened(output, cell, room);
    tt_output_string(output, cell);
    return room - width - before;
}

static void say_what_is_cut(struct tt_output *output, const struct layout *layout, size_t room) {
    struct tt_output text;
    bool is_shortened = false;
    if (tt_output_open_memory(&text))
        return;
    for (const struct tt_column *column = layout->columns; column < layout->end; column++) {
        is_shortened |= !column->is_dropped && shown_width(layout, column) < column->width;
        if (column->is_dropped && *column->name) {
            tt_output_string(&text, tt_output_size(&text) ? ", " : "No room for ");
            tt_escape_line(&text, column->name, strlen(column->name));
        }
    }
    if (is_shortened)
        tt_output_string(&text, tt_output_size(&text) ? ", or whole names" : "No room for whole names");
    if (tt_output_size(&text)) {
        tt_output_string(&text, ": add `| less -S`.");
        tt_terminal_wrap(output, tt_output_text(&text), room, 0);
        tt_output_char(output, '\n');
    }
    tt_output_close(&text);
}

void tt_aligned_write(struct tt_output *output, struct tt_column *columns, size_t count, const char *cells,
                      const char *end, struct tt_fitting fitting) {
    struct layout layout = {columns, columns + count, SIZE_MAX, false};
    bool is_cut = fitting.room && !fits(&layout, fitting.room);
    if (is_cut)
        fit(&layout, fitting);
    const struct tt_column *column = columns;
    size_t owed = 0;
    for (const char *cell = cells; cell < end; cell += strlen(cell) + 1) {
        if (!column->is_dropped)
            owed = write_cell(output, cell, column->align, shown_width(&layout, column), owed) + GAP;
        if (++column == layout.end) {
            tt_output_char(output, '\n');
            column = columns;
            owed = 0;
        }
    }
    if (is_cut)
        say_what_is_cut(output, &layout, fitting.room);
}
