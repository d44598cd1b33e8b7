/* Tables from addresses to what they belong to. */
#ifndef TT_SYMBOLS_EXTENTS_H
#define TT_SYMBOLS_EXTENTS_H

#include <stdint.h>

#include "base/array.h"

struct tt_extent {
    uint64_t start, end, what;
};

typedef TT_ARRAY(struct tt_extent) tt_extents;

/* Returns false when memory runs out. */
bool tt_extents_add(tt_extents *extents, uint64_t start, uint64_t end, uint64_t what);

/* Of those with one start, the one with the highest `what` is the one that will be found. */
void tt_extents_sort(tt_extents *extents);

/* The last that starts at or before the address, which may also end before it; or NULL. */
const struct tt_extent *tt_extents_before(const tt_extents *extents, uint64_t address);

/* The same if it holds the address. */
const struct tt_extent *tt_extents_find(const tt_extents *extents, uint64_t address);

#endif
