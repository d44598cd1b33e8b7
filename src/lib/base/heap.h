/* A binary heap for merging: the entry with the least time, and then the least order, is first. */
#ifndef TT_BASE_HEAP_H
#define TT_BASE_HEAP_H

#include <stdint.h>

#include "base/array.h"

struct tt_heap_entry {
    int64_t time; /* above INT64_MIN */
    size_t order;
    void *item;
};

typedef TT_ARRAY(struct tt_heap_entry) tt_heap;

static inline bool tt_heap_is_before(const struct tt_heap_entry *a, const struct tt_heap_entry *b) {
    /* One comparison and no branch. */
    return a->time - (a->order < b->order) < b->time;
}

/* Call it after changing the first entry. */
static inline void tt_heap_settle(tt_heap *heap) {
    struct tt_heap_entry *entries = heap->items, moving = entries[0];
    size_t at = 0, count = heap->count;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        if (child + 1 < count)
            child += tt_heap_is_before(&entries[child + 1], &entries[child]);
        if (!tt_heap_is_before(&entries[child], &moving))
            break;
        entries[at] = entries[child];
        at = child;
    }
    entries[at] = moving;
}

static inline void tt_heap_pop(tt_heap *heap) {
    heap->items[0] = heap->items[--heap->count];
    tt_heap_settle(heap);
}

/* Returns false when memory runs out. */
static inline bool tt_heap_push(tt_heap *heap, struct tt_heap_entry entry) {
    if (!tt_array_reserve(heap, heap->count + 1))
        return false;
    size_t at = heap->count++;
    for (; at && tt_heap_is_before(&entry, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = entry;
    return true;
}

#endif
