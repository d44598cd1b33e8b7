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
    table->fitting.room = tt_terminal_room(output);
    return tt_output_open_memory(&table->held);
}

static void hold(struct tt_table *table, struct tt_column *column, const char *text) {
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
    struct tt_column *column = copy ? tt_array_push(&table->columns) : NULL;
    if (!column) {
        free(copy);
        table->held.status = -ENOMEM;
        return;
    }
    *column = (struct tt_column){.name = copy, .align = align};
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
    struct tt_column *column = &table->columns.items[index];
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

void tt_table_close(struct tt_table *table) {
    if (table->held.status)
        table->output->status = table->held.status;
    else if (table->format == TT_TABLE_TEXT)
        tt_aligned_write(table->output, table->columns.items, table->columns.count, table->held.start,
                         table->held.next, table->fitting);
    else
        tt_output_string(table->output, table->format == TT_TABLE_CSV ? "\n"
                                        : table->cell_count           ? "}\n]\n"
                                                                      : "[]\n");
    tt_output_close(&table->held);
    for (size_t i = 0; i < table->columns.count; i++)
        free(table->columns.items[i].name);
    free(table->columns.items);
}

const char *tt_table_claim(struct tt_intern *taken, const char *name, struct tt_output *output) {
    size_t length = strlen(name);
    char *text = malloc(length + taken->keys.count + 1);
    int number = -ENOMEM;
    if (text) {
        memcpy(text, name, length + 1);
        while (tt_intern_find(taken, text, length) >= 0)
            text[length++] = '_';
        number = tt_intern_add(taken, text, length);
    }
    free(text);
    if (number < 0)
        output->status = number;
    return number < 0 ? name : taken->keys.items[number].bytes;
}
