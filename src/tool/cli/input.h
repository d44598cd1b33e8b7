/* The TRACE operands and the filters of every command that reads traces. */
#ifndef TT_CLI_INPUT_H
#define TT_CLI_INPUT_H

#include "align/align.h"
#include "analyze/filter.h"
#include "cli/command.h"
#include "import/runs.h"
#include "read/cursor.h"

/* --pid, --thread, --grep, --since, --until and --align: a command's more_options. */
extern const struct tt_option tt_input_options[];

/* Their words. A command may offer the rest among its own options. */
extern struct tt_filter_options tt_input_filters;

/* What --align follows. A command that has --by-id sets this before it opens its input. */
extern struct tt_align_options tt_input_crossings;
bool tt_input_aligns(void);

/* Opens the files, of any kind, and the processes of --pid as one trace, and gives a cursor with the filters
 * and with progress on a terminal. Returns NULL after saying why on stderr. */
struct tt_cursor *tt_input_open(int count, char *const *paths);

/* The same in two steps, for a command that reads its inputs apart. The first adds the processes of --pid. */
struct tt_inputs tt_input_list(int count, char *const *paths);
struct tt_cursor *tt_input_open_listed(const struct tt_inputs *inputs);

/* Erases the progress line, and shows no more. */
void tt_input_end_progress(struct tt_cursor *cursor);

/* Ends the progress line and writes the trace's notes on stderr. */
void tt_input_report_notes(struct tt_cursor *cursor);

/* The same for a command whose output has the notes in it: only the warnings. */
void tt_input_report_damage(struct tt_cursor *cursor);

void tt_input_close(struct tt_cursor *cursor);

#endif
