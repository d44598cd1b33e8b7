/* The numbered stacks of one process's catalog. Their records may come in any order and any number of times,
 * so they wait until they are settled, and only then enter the trace's tables. */
#ifndef TT_TTRACE_FRAMES_H
#define TT_TTRACE_FRAMES_H

#include "base/map.h"
#include "format/records.h"
#include "read/source.h"

/* A zeroed one is empty. */
struct tt_frames {
    TT_ARRAY(struct tt_frame_record) waiting;
    struct tt_map texts;  /* number -> index among the trace's strings + 1 */
    struct tt_map stacks; /* number -> index among the trace's stacks + 1 */
    struct tt_trace *trace;
};

/* Passes over any record but a TEXT or a FRAME. Both return 0 or -ENOMEM. */
int tt_frames_read(struct tt_frames *frames, struct tt_trace *trace, const struct tt_record *record);
int tt_frames_settle(struct tt_frames *frames);

/* These give "" and NULL for a number that is 0 or unknown. */
const char *tt_frames_text(const struct tt_frames *frames, uint32_t number);
const struct tt_stack *tt_frames_stack(const struct tt_frames *frames, uint32_t number);

void tt_frames_free(struct tt_frames *frames);

#endif
