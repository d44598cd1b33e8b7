#include "symbols/extents.h"

#include <stdlib.h>

bool tt_extents_add(tt_extents *extents, uint64_t start, uint64_t end, uint64_t what) {
    struct tt_extent *extent = tt_array_push(extents);
    if (extent)
        *extent = (struct tt_extent){start, end, what};
    return extent;
}

static int compare_extents(const void *left, const void *right) {
    const struct tt_extent *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->what > b->what) - (a->what < b->what);
}

void tt_extents_sort(tt_extents *extents) {
    if (extents->count)
        qsort(extents->items, extents->count, sizeof *extents->items, compare_extents);
}

const struct tt_extent *tt_extents_before(const tt_extents *extents, uint64_t address) {
    size_t low = 0;
    for (size_t high = extents->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (extents->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &extents->items[low - 1] : NULL;
}

const struct tt_extent *tt_extents_find(const tt_extents *extents, uint64_t address) {
    const struct tt_extent *extent = tt_extents_before(extents, address);
    return extent && address < extent->end ? extent : NULL;
}
