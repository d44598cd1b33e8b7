/* The lines of `top`, for the screen and for plain snapshots alike. Each call appends one, escaped, in UTF-8,
 * with no newline. Names come last, so that a narrow terminal cuts nothing else. */
#ifndef TT_TOP_LINES_H
#define TT_TOP_LINES_H

#include "top/listing.h"

void tt_line_title(struct tt_output *line, const struct tt_scoreboard *board,
                   const struct tt_listing *listing);

/* Returns whether anything is lost. */
bool tt_line_losses(struct tt_output *line, const struct tt_scoreboard *board);

/* `history` is how many seconds of it to draw, as the first gives it for a terminal's width. */
int tt_line_history_for(int columns);
void tt_line_row_heading(struct tt_output *line, const struct tt_choice *choice, int history);
void tt_line_row(struct tt_output *line, const struct tt_scoreboard *board, const struct tt_listing *listing,
                 size_t index, int history);

/* What stands in place of rows if there are none. */
void tt_line_no_rows(struct tt_output *line, const struct tt_choice *choice);

void tt_line_story_heading(struct tt_output *line, const struct tt_scoreboard *board);
void tt_line_story(struct tt_output *line, const struct tt_scoreboard *board, const struct tt_story *story);

void tt_line_step_heading(struct tt_output *line, const struct tt_story *story);

/* Returns whether it is the longest step. */
bool tt_line_step(struct tt_output *line, const struct tt_story *story, size_t index);

#endif
