#include "ttrace/forget.h"

#include <errno.h>
#include <stdlib.h>

#include "base/assert.h"
#include "read/wall.h"

enum { WALL_POINTS_LEFT = 4096 };

/* Both places are plus one, and 0 is none. */
static uint32_t carry_over(const struct tt_index *index, tt_entries *kept, uint32_t place) {
    if (!place)
        return 0;
    kept->items[kept->count++] = index->entries.items[place - 1];
    return (uint32_t)kept->count;
}

int tt_index_forget(struct tt_index *index) {
    TT_ASSERT(index->entries_ready == index->entries.count);
    for (size_t i = 0; i < index->descriptions.processes.count; i++)
        tt_wall_forget(index->descriptions.processes.items[i]->process, WALL_POINTS_LEFT);
    size_t most = 1;
    for (size_t i = 0; i < index->threads.count; i++)
        for (const struct tt_indexed_ring *ring = index->threads.items[i]->rings; ring; ring = ring->next)
            most += 2;
    /* So that copying costs no more than the entries that it frees. */
    if (index->entries.count < 2 * most)
        return 0;
    tt_entries kept = {0};
    if (!tt_array_reserve(&kept, most))
        return -ENOMEM;
    for (size_t i = 0; i < index->threads.count; i++) {
        for (struct tt_indexed_ring *ring = index->threads.items[i]->rings; ring; ring = ring->next) {
            ring->last_with_events = carry_over(index, &kept, ring->last_with_events);
            ring->last = carry_over(index, &kept, ring->last);
        }
    }
    index->entries_forgotten += index->entries.count - kept.count;
    free(index->entries.items);
    index->entries = kept;
    index->entries_ready = kept.count;
    return 0;
}
