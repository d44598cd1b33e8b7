/* Finds the events in one block. Nothing in the block is trusted. */
#ifndef TT_TTRACE_DECODE_H
#define TT_TTRACE_DECODE_H

#include "ttrace/entry.h"

enum tt_item_flag {
    TT_ITEM_KEPT = 1,
    TT_ITEM_HIDDEN = 2, /* in a kept block, and outside every kept interval */
    TT_ITEM_ENDS_HOLE = 4,
    TT_ITEM_FROM_CLOCK = 8,
    /* An event that is none of the first three, has no prefix, and whose key is its stamp. */
    TT_ITEM_PLAIN = 16,
};

/* An event or a layer in a block. The offsets are in words; those of its prefixes are 0 if absent, or else of
 * the word after their tags. */
struct tt_item {
    uint64_t ticks;
    uint64_t key; /* for sorting: its stamp, unless the clock had stepped back */
    uint16_t at, counts_at, overhead_at;
    uint8_t gap, flags;
};

/* No item is shorter than two words. */
enum { TT_MOST_ITEMS = TT_BLOCK_WORDS / 2 };

/* What decoding a block found besides events. */
struct tt_block_facts {
    const char *name;
    size_t name_length;
    bool has_ring_start, is_damaged, is_unsorted;
    uint64_t ring_start;
    uint64_t longest_step_back;
    uint32_t clocks_end; /* of its last CLOCKS or BASE record, in words */
    bool has_turns, has_waits;
    uint64_t waits_end; /* if it has waits: where the last of them ends */
};

/* Gives the block's items in the order that they were written, returns how many there are, and moves
 * `position` past them. */
uint32_t tt_decode_block(const struct tt_block *block, const struct tt_entry *entry,
                         struct tt_ring_position *position, struct tt_item *items,
                         struct tt_block_facts *facts);

#endif
