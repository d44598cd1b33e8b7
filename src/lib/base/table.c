#include "base/table.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/parse.h"
#include "base/terminal.h"

int tt_table_parse_format(const char *text, enum tt_table_format *format) {
    static const char *const names[] = {"table", "csv", "json"};
    for (*format = TT_TABLE_TEXT; *format <= TT_TABLE_JSON; ++*format)
        if (!text || tt_parse_is_word(text, names[*format]))
            return 0;
    return tt_error(EINVAL, "unknown format \"%s\": use table, csv or json", text);
}

int tt_table_open(struct tt_table *table, struct tt_output *output, enum tt_table_format format) {
    *table = (struct tt_table){.output = output, .format = format};
    return tt_output_open_memory(&table->held);
}

static void hold(struct tt_table *table, struct tt_table_column *column, const char *text) {
    size_t start = tt_output_size(&table->held);
    tt_escape_line(&table->held, text, strlen(text));
    if (table->held.status)
        return;
    size_t width = tt_terminal_width_of(table->held.start + start, tt_output_size(&table->held) - start);
    column->width = width > column->width ? width : column->width;
    tt_output_char(&table->held, '\0');
}

void tt_table_column(struct tt_table *table, const char *name, enum tt_align align) {
    char *copy = strdup(name);
    struct tt_table_column *column = copy ? tt_array_push(&table->columns) : NULL;
    if (!column) {
        free(copy);
        table->held.status = -ENOMEM;
        return;
    }
    *column = (struct tt_table_column){.name = copy, .align = align};
    if (table->format == TT_TABLE_TEXT) {
        hold(table, column, name);
    } else if (table->format == TT_TABLE_CSV) {
        tt_output_string(table->output, table->columns.count > 1 ? "," : "");
        tt_escape_csv(table->output, name, strlen(name));
    }
}

int tt_table_open_with(struct tt_table *table, struct tt_output *output, enum tt_table_format format,
                       const char *const *names, size_t count, size_t right_aligned) {
    int status = tt_table_open(table, output, format);
    for (size_t i = 0; !status && i < count; i++)
        tt_table_column(table, names[i], i < right_aligned ? TT_ALIGN_RIGHT : TT_ALIGN_LEFT);
    return status;
}

static void add_cell(struct tt_table *table, const char *text, bool is_text) {
    if (table->held.status)
        return;
    struct tt_output *output = table->output;
    size_t index = table->cell_count++ % table->columns.count;
    struct tt_table_column *column = &table->columns.items[index];
    if (table->format == TT_TABLE_TEXT) {
        hold(table, column, text);
        return;
    }
    if (table->format == TT_TABLE_CSV) {
        tt_output_char(output, index ? ',' : '\n');
    } else {
        tt_output_string(output, index ? ", " : table->cell_count > 1 ? "},\n  {" : "[\n  {");
        tt_escape_json(output, column->name, strlen(column->name));
        tt_output_string(output, ": ");
    }
    if (is_text)
        (table->format == TT_TABLE_CSV ? tt_escape_csv : tt_escape_json)(output, text, strlen(text));
    else
        tt_output_string(output, text);
}

void tt_table_text(struct tt_table *table, const char *text) {
    add_cell(table, text, true);
}

void tt_table_count(struct tt_table *table, uint64_t value) {
    char text[TT_NUMBER_ROOM];
    *tt_put_u64(text, value) = '\0';
    add_cell(table, text, false);
}

void tt_table_number(struct tt_table *table, double value, int decimals) {
    char text[400];
    if (!__builtin_isfinite(value)) {
        tt_table_empty(table);
        return;
    }
    tt_snprintf(text, sizeof text, "%.*f", decimals, value);
    add_cell(table, text, false);
}

void tt_table_time(struct tt_table *table, int64_t tenths) {
    char text[TT_NUMBER_ROOM];
    if (table->format == TT_TABLE_TEXT)
        tt_duration_text(text, (double)tenths / 10);
    else
        *tt_put_tenths(text, tenths) = '\0';
    add_cell(table, text, false);
}

void tt_table_empty(struct tt_table *table) {
    static const char *const forms[] = {[TT_TABLE_TEXT] = "-", [TT_TABLE_CSV] = "", [TT_TABLE_JSON] = "null"};
    add_cell(table, forms[table->format], false);
}

static void write_aligned(struct tt_table *table) {
    size_t index = 0, owed = 0; /* padding is written only before more text, so no line ends in spaces */
    for (const char *cell = table->held.start; cell < table->held.next; cell += strlen(cell) + 1) {
        const struct tt_table_column *column = &table->columns.items[index];
        size_t padding = column->width - tt_terminal_width_of(cell, strlen(cell));
        owed += padding;
        if (*cell) {
            size_t after = column->align == TT_ALIGN_LEFT ? padding : 0;
            tt_output_repeat(table->output, ' ', owed - after);
            tt_output_string(table->output, cell);
            owed = after;
        }
        owed += 2;
        if (++index == table->columns.count) {
            tt_output_char(table->output, '\n');
            index = owed = 0;
        }
    }
}

void tt_table_close(struct tt_table *table) {
    if (table->held.status)
        table->output->status = table->held.status;
    else if (table->format == TT_TABLE_TEXT)
        write_aligned(table);
    else
        tt_output_string(table->output, table->format == TT_TABLE_CSV ? "\n"
                                        : table->cell_count           ? "}\n]\n"
                                                                      : "[]\n");
    tt_output_close(&table->held);
    for (size_t i = 0; i < table->columns.count; i++)
        free(table->columns.items[i].name);
    free(table->columns.items);
}
