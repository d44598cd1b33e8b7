/* A feed that merges an index's blocks by time. Each block is a sorted run that is loaded when its first
 * event is due and freed after its last, so memory follows the number of threads that are active together. Of
 * two events with one time, that of the earlier entry comes first, which keeps each ring's order. */
#ifndef TT_TTRACE_MERGE_H
#define TT_TTRACE_MERGE_H

#include "ttrace/events.h"

int tt_merge_open(const struct tt_index *index, const struct tt_built_in_sites *sites, struct tt_feed **feed);

#endif
