/* --align: fits the clocks of several hosts to each other, from the requests that cross between them.
 *
 *     marks (events with ids) -> crossings -> links (hulls for each pair of clocks) -> a correction for each
 */
#ifndef TT_ALIGN_ALIGN_H
#define TT_ALIGN_ALIGN_H

#include "align/marks.h"

/* Reads the trace, moves its processes, and adds notes that say by how much and how surely. The cursor must
 * have no filter, and be started again afterwards. Returns 0, or -errno with the message set. */
int tt_align(struct tt_cursor *cursor, const struct tt_align_options *options);

#endif
