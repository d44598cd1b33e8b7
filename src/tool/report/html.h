/* Pieces of HTML. Users' text goes through tt_html_text() and nothing else. */
#ifndef TT_REPORT_HTML_H
#define TT_REPORT_HTML_H

#include "read/event.h"

/* Longer text is cut after about this many bytes, and ends in an ellipsis. */
enum { TT_HTML_MAX_TEXT = 400 };

/* Safe in an element and in a quoted attribute. */
void tt_html_text(struct tt_output *html, const char *text);

/* A name as code, and the file and line of its site if they are known. */
void tt_html_name(struct tt_output *html, const char *name, const struct tt_site *site);
void tt_html_source(struct tt_output *html, const struct tt_site *site);

/* "1,234,567". */
void tt_html_count(struct tt_output *html, uint64_t count);

/* With a unit. Times here are in the unit of tt_time. */
void tt_html_time(struct tt_output *html, double time);

/* Cells that show a rounded figure and carry the exact one in data-value, which sorting uses. NaN is a dash.
 */
void tt_html_count_cell(struct tt_output *html, uint64_t count);
void tt_html_time_cell(struct tt_output *html, double time);
void tt_html_number_cell(struct tt_output *html, double number);

enum tt_column_kind { TT_COLUMN_NUMBER, TT_COLUMN_TEXT };

/* A header cell that sorts its table when clicked. */
void tt_html_sort_header(struct tt_output *html, enum tt_column_kind kind, const char *title);

extern const char tt_html_start[]; /* up to the title */
extern const char tt_html_style[];
extern const char tt_html_script[];

#endif
