/* Gives processes their time of day (read/wall.h) from anchors and from the readings in blocks of events, and
 * the stamp of their last event. Calls return 0 or -ENOMEM. */
#ifndef TT_TTRACE_WALL_POINTS_H
#define TT_TTRACE_WALL_POINTS_H

#include "ttrace/entry.h"

/* Takes the readings in the block's first `words`. */
int tt_wall_points_read(struct tt_described_process *described, const struct tt_block *block, uint32_t words);

/* At the end of an update. Notes the largest step of the wall clock. */
int tt_wall_points_settle(struct tt_descriptions *descriptions, struct tt_indexed_thread *const *threads,
                          size_t thread_count);

#endif
