/* One table, written as aligned text, as CSV, or as a JSON array of objects.
 * Open it, name the columns, add the cells row by row, and close it. */
#ifndef TT_BASE_TABLE_H
#define TT_BASE_TABLE_H

#include "base/aligned.h"
#include "base/array.h"
#include "base/intern.h"

enum tt_table_format { TT_TABLE_TEXT, TT_TABLE_CSV, TT_TABLE_JSON };

struct tt_table {
    struct tt_output *output;
    enum tt_table_format format;
    TT_ARRAY(struct tt_column) columns;
    struct tt_fitting fitting; /* its room is at first that of the output */
    size_t cell_count;
    struct tt_output held; /* aligned text waits here until the widths are known */
};

/* "table", "csv" or "json"; NULL means the first. Returns 0, or -EINVAL with the message set. */
int tt_table_parse_format(const char *text, enum tt_table_format *format);

/* Returns 0 or -ENOMEM. Later failures are left in output->status. */
int tt_table_open(struct tt_table *table, struct tt_output *output, enum tt_table_format format);
void tt_table_column(struct tt_table *table, const char *name, enum tt_align align);

/* Opens a table with these columns, of which the first `right_aligned` hold numbers. */
int tt_table_open_with(struct tt_table *table, struct tt_output *output, enum tt_table_format format,
                       const char *const *names, size_t count, size_t right_aligned);

/* Text is escaped for the format. */
void tt_table_text(struct tt_table *table, const char *text);
void tt_table_count(struct tt_table *table, uint64_t value);

/* NaN and infinities give an empty cell. */
void tt_table_number(struct tt_table *table, double value, int decimals);

/* Tenths of a nanosecond: with a unit in aligned text, else exactly, in nanoseconds. */
void tt_table_time(struct tt_table *table, int64_t tenths);

/* "-" in aligned text, nothing in CSV, null in JSON. */
void tt_table_empty(struct tt_table *table);

void tt_table_close(struct tt_table *table);

/* For a column or a key that a user has named: returns the name with as many `_` after it as make it differ
 * from those taken, and takes that. A failure is left in output->status. */
const char *tt_table_claim(struct tt_intern *taken, const char *name, struct tt_output *output);

#endif
