#include "analyze/history.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct tt_stretch *tt_stretches_after(const tt_stretches *stretches, tt_time time) {
    size_t low = 0, high = stretches->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (stretches->items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < stretches->count ? &stretches->items[low] : NULL;
}

/* Only when that frees half of the room, so that each stretch is moved about once. */
static void forget(tt_stretches *stretches, tt_time horizon) {
    const struct tt_stretch *first = tt_stretches_after(stretches, horizon);
    size_t left = first ? stretches->count - (size_t)(first - stretches->items) : 0;
    if (left > stretches->count / 2)
        return;
    if (first)
        memmove(stretches->items, first, left * sizeof *first);
    stretches->count = left;
}

/* Any part before the end of the last is dropped. */
static int append(tt_stretches *stretches, struct tt_stretch stretch, tt_time horizon) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with a count has items
    if (stretches->count && stretch.start < stretches->items[stretches->count - 1].end)
        stretch.start = stretches->items[stretches->count - 1].end;
    if (stretch.end <= stretch.start || stretch.end <= horizon)
        return 0;
    if (stretches->count == stretches->capacity)
        forget(stretches, horizon);
    struct tt_stretch *added = tt_array_push(stretches);
    if (added)
        *added = stretch;
    return added ? 0 : -ENOMEM;
}

int tt_history_add_layer(struct tt_history *history, const struct tt_event *layer, tt_time horizon) {
    struct tt_stretch stretch = {layer->time, tt_time_add(layer->time, layer->duration),
                                 .is_preempted = layer->flags & TT_EVENT_PREEMPTED,
                                 .is_in_request = layer->request != NULL};
    if (layer->kind == TT_EVENT_OFF_CPU)
        return append(&history->switches, stretch, horizon);
    stretch.stack = layer->stack;
    if (layer->kind == TT_EVENT_WAIT) {
        stretch.wait = *layer->wait;
        return append(&history->waits, stretch, horizon);
    }
    stretch.end = stretch.start + 1;
    stretch.weight = layer->duration;
    return layer->duration > 0 ? append(&history->samples, stretch, horizon) : 0;
}

int tt_history_set_path(struct tt_history *history, tt_time time, uint32_t path, tt_time horizon) {
    tt_stretches *paths = &history->paths;
    struct tt_stretch *last = paths->count ? &paths->items[paths->count - 1] : NULL;
    if (last ? last->path == path : !path)
        return 0;
    if (last && (time <= last->start || time <= horizon)) {
        last->path = path;
        return 0;
    }
    if (last)
        last->end = time;
    return append(paths, (struct tt_stretch){time, INT64_MAX, .path = path}, horizon);
}

void tt_history_free(struct tt_history *history) {
    free(history->waits.items);
    free(history->switches.items);
    free(history->samples.items);
    free(history->paths.items);
}
