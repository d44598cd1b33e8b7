/* An abridgement is a block of events without those that lie in order between two others like them, and
 * without any arguments. It tells a survey all that the block does, and is small enough to keep from the
 * moment that a file is checked. So a survey need not read the file again. */
#ifndef TT_TTRACE_ABRIDGE_H
#define TT_TTRACE_ABRIDGE_H

#include "base/array.h"
#include "format/records.h"

enum { TT_ABRIDGED_WORDS = 48 };

struct tt_abridgement {
    uint32_t left_out; /* events */
    uint32_t size;     /* in bytes, of `block` */
    uint32_t block[TT_BLOCK_HEADER_SIZE / sizeof(uint32_t) + TT_ABRIDGED_WORDS];
};

/* Returns false for a block that has no abridgement: one that would be too long, is damaged, or is kept only
 * for some of its events. Nothing in the block's words is trusted. */
bool tt_abridge(const struct tt_block *block, struct tt_abridgement *abridgement);

/* Any number of them, each only as long as it needs to be. Release with free(items). */
typedef TT_ARRAY(uint32_t) tt_abridgements;

/* Sets `handle`, which is 0 if the list can take no more. Returns 0 or -ENOMEM. */
int tt_abridgements_add(tt_abridgements *list, const struct tt_abridgement *abridgement, uint32_t *handle);

/* Gives one as a block, and returns how many events it leaves out. */
uint32_t tt_abridgements_get(const tt_abridgements *list, uint32_t handle, struct tt_block *block);

#endif
