/* The latest events of one request or thread, unformatted. Few requests turn out slow, and only theirs become
 * text. A trail points to the trace's sites and threads; a story needs nothing. */
#ifndef TT_TOP_TRAIL_H
#define TT_TOP_TRAIL_H

#include "base/array.h"
#include "read/event.h"

/* A trail holds at least this many, and at most twice as many. */
enum { TT_TRAIL_EVENTS = 128 };

struct tt_trail_event;

/* Zeroed, it is empty. */
struct tt_trail {
    TT_ARRAY(struct tt_trail_event) events;
    TT_ARRAY(uint8_t) arguments;
    uint64_t dropped; /* events before those */
};

struct tt_story_step {
    tt_time at, step; /* both without the recorder's own time */
    uint32_t depth;
    bool is_queue;
    char *thread, *message; /* unescaped */
};

/* A request that has ended, as text. */
struct tt_story {
    uint64_t serial; /* from 1 */
    tt_time begin, end, took;
    char *name, *message, *thread;
    uint64_t left_out; /* events before the first of `steps`, which then has no step */
    TT_ARRAY(struct tt_story_step) steps;
};

/* The number of the next event, from 0. */
static inline uint64_t tt_trail_length(const struct tt_trail *trail) {
    return trail->dropped + trail->events.count;
}

/* Returns 0 or -ENOMEM. */
int tt_trail_add(struct tt_trail *trail, const struct tt_event *event);

/* Tells the events from number `first` to the last, which is `end`. The caller sets the serial, the begin and
 * the end. Returns NULL when memory runs out. */
struct tt_story *tt_trail_tell(const struct tt_trail *trail, uint64_t first, const struct tt_event *end,
                               const char *name, tt_time took);

void tt_trail_clear(struct tt_trail *trail);
void tt_trail_free(struct tt_trail *trail);

/* Returns NULL when memory runs out. */
struct tt_story *tt_story_copy(const struct tt_story *story);
void tt_story_free(struct tt_story *story);

#endif
