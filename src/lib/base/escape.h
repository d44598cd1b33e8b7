/* Users' text, made safe for each place that shows it. Bytes that are not UTF-8 become \xNN everywhere. */
#ifndef TT_BASE_ESCAPE_H
#define TT_BASE_ESCAPE_H

#include <stdbool.h>

#include "base/output.h"

/* One line for a terminal: control characters, bidirectional ones too, become \n, \r, \t or \xNN. A backslash
 * stays as it is, so escaping twice changes nothing. */
void tt_escape_line(struct tt_output *output, const char *text, size_t length);

/* The same into memory, unterminated, cut to fit. Returns the bytes written. */
size_t tt_escape_line_into(char *to, size_t size, const char *text, size_t length);

/* Whether the text is all printable ASCII, which tt_escape_line() would leave alone. */
bool tt_escape_is_plain(const char *text, size_t length);

/* A CSV text cell on one line: quoted where needed, with ' before anything that a spreadsheet would run. */
void tt_escape_csv(struct tt_output *output, const char *text, size_t length);

/* The same, in quotes whether it needs them or not. */
void tt_escape_csv_quoted(struct tt_output *output, const char *text, size_t length);

/* A JSON string with its quotes. It is also safe inside a script element. */
void tt_escape_json(struct tt_output *output, const char *text, size_t length);

/* The length of the valid UTF-8 character at `text`, or 0. */
size_t tt_utf8_length(const char *text, size_t length);

#endif
