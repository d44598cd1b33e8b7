/* A trace file that never passes a size: the newest events, those of the slowest requests, all that is needed
 * to read them, and a note of what was dropped. It is whole after every write. The first failure to overwrite
 * a block sticks in the slots' status. */
#ifndef TT_LAUNCH_BOUNDED_H
#define TT_LAUNCH_BOUNDED_H

#include "launch/notice.h"

#define TT_BOUNDED_LEAST (UINT64_C(64) << 10)
#define TT_BOUNDED_MOST (UINT64_C(1) << 40)

struct tt_bounded {
    struct tt_retention retention;
    struct tt_notice notice;
    uint64_t next_growth_ns;
};

/* `fd` is an empty file. Returns 0 or -errno, and sets no message. Free it either way. */
int tt_bounded_open(struct tt_bounded **bounded, int fd, uint64_t most_bytes);

/* These three may change the block. The first takes events or layers; the second, a description that replaces
 * any with its kind and sequence number; the third, a catalog whose records are all new. */
void tt_bounded_put(struct tt_bounded *bounded, struct tt_block *block, struct tt_coverage coverage);
void tt_bounded_describe(struct tt_bounded *bounded, struct tt_block *block);
void tt_bounded_append(struct tt_bounded *bounded, struct tt_block *block);

void tt_bounded_publish(struct tt_bounded *bounded, const struct tt_publication *publication);

/* Whether the process's descriptions take more than about a sixteenth of the file. */
bool tt_bounded_is_crowded_by(const struct tt_bounded *bounded, uint64_t process);

/* No more of its blocks will come. */
void tt_bounded_end_process(struct tt_bounded *bounded, uint64_t process);

/* Call it now and then: brings the note up to date, and tries a full disk again. Returns the status. */
int tt_bounded_tend(struct tt_bounded *bounded);

int tt_bounded_finish(struct tt_bounded *bounded);
void tt_bounded_free(struct tt_bounded *bounded);

#endif
