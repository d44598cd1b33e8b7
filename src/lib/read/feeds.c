#include "read/feeds.h"

#include <errno.h>
#include <stdlib.h>

#include "base/assert.h"

/* Puts it in the heap if it has an event. */
static int ready_feed(struct tt_feeds *feeds, struct tt_source *source, size_t index) {
    struct tt_feed_head *head = &feeds->heads.items[index];
    if (head->feed && !head->feed->resume)
        return 0;
    int status = head->feed ? head->feed->resume(head->feed) : source->open_feed(source, &head->feed);
    int got = status ? status : head->feed->next(head->feed, &head->event);
    if (got <= 0)
        return got;
    return tt_heap_push(&feeds->heap, (struct tt_heap_entry){head->event.time, index, head}) ? 0 : -ENOMEM;
}

int tt_feeds_ready(struct tt_feeds *feeds, const struct tt_trace *trace) {
    TT_ASSERT(!feeds->heap.count);
    int status = tt_array_extend(&feeds->heads, trace->sources.count) ? 0 : -ENOMEM;
    feeds->first_is_spent = false;
    for (size_t i = 0; i < feeds->heads.count && !status; i++)
        status = ready_feed(feeds, trace->sources.items[i], i);
    return status;
}

void tt_feeds_close(struct tt_feeds *feeds) {
    for (size_t i = 0; i < feeds->heads.count; i++) {
        struct tt_feed *feed = feeds->heads.items[i].feed;
        if (feed && feed->close)
            feed->close(feed);
    }
    free(feeds->heads.items);
    free(feeds->heap.items);
    *feeds = (struct tt_feeds){0};
}

struct tt_event *tt_feeds_first(struct tt_feeds *feeds) {
    struct tt_feed_head *first = feeds->heap.count ? feeds->heap.items[0].item : NULL;
    feeds->first_is_spent = true;
    feeds->only = feeds->heap.count == 1 && first->feed->next_streak ? first->feed : NULL;
    return first ? &first->event : NULL;
}

/* `got` is what the first feed's next() returned. */
struct tt_event *tt_feeds_reorder(struct tt_feeds *feeds, int got) {
    tt_heap *heap = &feeds->heap;
    heap->items[0].time = ((struct tt_feed_head *)heap->items[0].item)->event.time;
    if (got > 0)
        tt_heap_settle(heap);
    else
        tt_heap_pop(heap);
    if (got < 0) {
        feeds->status = got;
        heap->count = 0;
    }
    return tt_feeds_first(feeds);
}
