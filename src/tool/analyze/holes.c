#include "analyze/holes.h"

#include <stdlib.h>

#include "base/error.h"

int tt_holes_add(struct tt_holes *holes, const struct tt_event *event) {
    tt_time *last = tt_array_at(&holes->last_times, event->thread->index);
    if (!last)
        return -ENOMEM;
    if (event->gap && event->gap != TT_GAP_NEW_TRACE) {
        struct tt_hole *hole = tt_array_push(&holes->all);
        if (!hole)
            return -ENOMEM;
        *hole = (struct tt_hole){*last - TT_TIME_LIMIT, event->time, event->thread->index};
    }
    *last = event->time + TT_TIME_LIMIT;
    return 0;
}

static int compare_starts(const void *left, const void *right) {
    const struct tt_hole *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void tt_holes_join(struct tt_holes *holes, const bool *matters_by_thread) {
    struct tt_hole *all = holes->all.items;
    size_t joined = 0;
    if (holes->all.count)
        qsort(all, holes->all.count, sizeof *all, compare_starts);
    for (size_t i = 0; i < holes->all.count; i++) {
        if (!matters_by_thread[all[i].thread] || all[i].end <= all[i].start)
            continue;
        if (!joined || all[i].start >= all[joined - 1].end)
            all[joined++] = all[i];
        else if (all[i].end > all[joined - 1].end)
            all[joined - 1].end = all[i].end;
    }
    holes->all.count = joined;
}

bool tt_holes_touch(const struct tt_holes *holes, tt_time start, tt_time end) {
    size_t low = 0, high = holes->all.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (holes->all.items[middle].end <= start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < holes->all.count && holes->all.items[low].start < end;
}

void tt_holes_free(struct tt_holes *holes) {
    free(holes->all.items);
    free(holes->last_times.items);
    *holes = (struct tt_holes){0};
}
