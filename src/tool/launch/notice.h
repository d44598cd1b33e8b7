/* The catalog block of a bounded file that says what the file has dropped. It is rewritten in place. */
#ifndef TT_LAUNCH_NOTICE_H
#define TT_LAUNCH_NOTICE_H

#include "launch/retention.h"

struct tt_notice {
    uint32_t slot;
    uint64_t left_out; /* processes whose descriptions found no room */
    bool has_lost_notes;
    uint64_t dropped, left_out_noted; /* as last written */
};

/* Takes the block's slot. Returns 0 or -errno. */
int tt_notice_open(struct tt_notice *notice, struct tt_retention *retention);

bool tt_notice_is_behind(const struct tt_notice *notice, const struct tt_retention *retention);
void tt_notice_write(struct tt_notice *notice, struct tt_retention *retention);

/* Says the same on stderr. */
void tt_notice_tell(const struct tt_notice *notice, const struct tt_retention *retention);

#endif
