/* A pool in another address space, as the copier reads it. Each look is one system call, and a copy is five.
 */
#ifndef TT_LIVE_REMOTE_H
#define TT_LIVE_REMOTE_H

#include "format/copier.h"
#include "live/memory.h"

struct tt_remote {
    struct tt_far_pool far;
    const struct tt_memory *memory;
    uint64_t address;
    bool is_cut; /* some block in use could not be read */
    struct tt_block look, staged;
};

void tt_remote_open(struct tt_remote *remote, const struct tt_memory *memory, uint64_t address);

#endif
