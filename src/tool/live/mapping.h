/* A live file, mapped for reading, and the one guard against SIGBUS. Anyone may truncate the file at any
 * moment. A page that has gone then becomes zeros, which read as blocks that hold nothing. */
#ifndef TT_LIVE_MAPPING_H
#define TT_LIVE_MAPPING_H

#include "format/layout.h"

struct tt_mapping {
    const struct tt_block *pool;
    uint32_t capacity; /* blocks */
    bool is_cut;
};

/* The descriptor may be closed afterwards. Returns 0 or -errno, and sets no message. */
int tt_mapping_open(struct tt_mapping *mapping, int fd, uint64_t blocks);

/* Call it before reading: one mapping is guarded at a time. */
void tt_mapping_guard(struct tt_mapping *mapping);

void tt_mapping_close(struct tt_mapping *mapping);

#endif
