/* Gathers a profile's frames into suspects. */
#ifndef TT_ANALYZE_SUSPECTS_H
#define TT_ANALYZE_SUSPECTS_H

#include "analyze/suspect.h"

/* Which waits are one suspect. A descriptor may be new in each request, and a lock be taken in many places.
 */
enum tt_wait_grouping { TT_BY_CALLER = 1, TT_BY_OBJECT = 2, TT_BY_BOTH = 3 };

typedef TT_ARRAY(const struct tt_frame *) tt_frame_list;

bool tt_frames_are_one_suspect(const struct tt_frame *a, const struct tt_frame *b,
                               enum tt_wait_grouping grouping);

/* Replaces `suspects` with those inside the `roots`, largest excess first, and `holders`, unless that is
 * NULL, with the THREAD frames there, which it does not go into. Returns 0 or -ENOMEM. */
int tt_suspects_gather(tt_suspects *suspects, tt_frame_list *holders, const struct tt_profile *profile,
                       const tt_frame_list *roots, enum tt_wait_grouping grouping);

/* For the kinds of frame that have no children. If there is none, its times are 0. */
const struct tt_suspect *tt_suspects_state(const tt_suspects *all, enum tt_frame_kind kind);

/* A span, or a function that is not the system's. */
static inline bool tt_frame_is_programs(const struct tt_frame *frame) {
    return frame->kind == TT_FRAME_SPAN || (frame->kind == TT_FRAME_FUNCTION && !frame->function->is_system);
}

#endif
