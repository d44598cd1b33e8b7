/* The board: a place in a pool's header block where anyone who may write to the pool can post the patterns
 * that switch its process's sites. The process applies them itself, so a poster touches no other memory of
 * it.
 *
 * A poster writes the list and its checksum, counts its post, and rings the bell. The process silences the
 * bell, takes a copy, ignores that if the checksum is wrong, and sets `answered` to the count that it found.
 */
#ifndef TT_FORMAT_BOARD_H
#define TT_FORMAT_BOARD_H

#include "format/patterns.h"

/* "SITE" */
enum { TT_BOARD_OFFSET = 64, TT_BOARD_MAGIC = 0x45544953 };

struct tt_board {
    uint32_t magic; /* 0 in the pool of an older library */
    uint32_t bell;  /* not 0 while it rings */
    uint32_t posts, answered;
    uint32_t checksum;
    char patterns[TT_MAX_PATTERNS + 1];
};

static inline struct tt_board *tt_board_of(struct tt_block *pool) {
    return (struct tt_board *)((char *)pool + TT_BOARD_OFFSET);
}

/* FNV-1a, but from 0, so that a zeroed board has a sound and empty list. */
static inline uint32_t tt_board_checksum(const char *patterns) {
    uint32_t sum = 0;
    for (; *patterns; patterns++)
        sum = (sum ^ (unsigned char)*patterns) * UINT32_C(16777619);
    return sum;
}

#endif
