/* A cursor's feeds, one for each source of its trace, merged in time order. Zeroed, there are none. */
#ifndef TT_READ_FEEDS_H
#define TT_READ_FEEDS_H

#include "base/heap.h"
#include "read/source.h"

struct tt_feed_head {
    struct tt_feed *feed;
    struct tt_event event; /* its next */
};

struct tt_feeds {
    TT_ARRAY(struct tt_feed_head) heads;
    tt_heap heap;         /* of the heads that have an event */
    bool first_is_spent;  /* the event of the heap's first has been used */
    struct tt_feed *only; /* once a single one is left, if it has streaks */
    int status;           /* 0, or the failure that ended them */
};

/* At the start or the end: opens the feeds of sources that have none, and resumes the others. */
int tt_feeds_ready(struct tt_feeds *feeds, const struct tt_trace *trace);

/* Leaves it zeroed. */
void tt_feeds_close(struct tt_feeds *feeds);

struct tt_event *tt_feeds_first(struct tt_feeds *feeds);
struct tt_event *tt_feeds_reorder(struct tt_feeds *feeds, int got);

/* Returns NULL at the end, or on a failure. A feed's event is valid only until its next is read, so reading
 * that waits until the next call. */
static inline struct tt_event *tt_feeds_next(struct tt_feeds *feeds) {
    if (!feeds->heap.count || !feeds->first_is_spent)
        return tt_feeds_first(feeds);
    struct tt_feed_head *head = feeds->heap.items[0].item;
    int got = head->feed->next(head->feed, &head->event);
    return got > 0 && feeds->heap.count == 1 ? &head->event : tt_feeds_reorder(feeds, got);
}

/* May be called in its place. It gives no events if the next is not plain, or must be merged. */
static inline struct tt_streak tt_feeds_next_streak(struct tt_feeds *feeds) {
    return feeds->only ? feeds->only->next_streak(feeds->only) : (struct tt_streak){0};
}

#endif
