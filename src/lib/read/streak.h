/* Nearly every event is *plain*: it has no gap before it, no overhead, no counts and no flags. A feed may
 * hand its cursor a *streak* of those at once, all of one thread, as they lie in their block. */
#ifndef TT_READ_STREAK_H
#define TT_READ_STREAK_H

#include "format/layout.h"
#include "read/event.h"

struct tt_streak_event {
    tt_time time;
    const struct tt_site *site;
    const struct tt_thread *thread;
    const uint32_t *words; /* from its tag on */
};

struct tt_streak {
    const struct tt_streak_event *next, *end;
};

/* `words` start at the event's tag. Its kind and flags must be set, and it must have room for an id if its
 * kind has one. */
static inline void tt_event_take_words(struct tt_event *event, const uint32_t *words) {
    event->arguments = (const uint8_t *)(words + 2);
    event->arguments_size = (tt_tag_words(words[0]) - 2) * sizeof *words;
    if (__builtin_expect(event->kind == TT_EVENT_POINT, 1))
        return;
    if (event->kind == TT_EVENT_BEGIN) {
        event->key = tt_span_key(words[0], words[1]);
    } else if (event->kind == TT_EVENT_END && event->arguments_size) {
        event->key = words[2];
        event->flags |= TT_EVENT_HAS_KEY;
        event->arguments_size = 0;
    } else if (tt_kind_has_id(event->kind)) {
        event->key = tt_get_wide(words + 2);
        event->arguments += sizeof event->key;
        event->arguments_size -= sizeof event->key;
    }
}

/* For an event that was last set from the same streak. */
static inline void tt_event_from_same_streak(struct tt_event *event, const struct tt_streak_event *from) {
    const struct tt_streak_event plain = *from;
    event->time = plain.time;
    event->site = plain.site;
    event->kind = plain.site->kind;
    event->gap = event->flags = 0;
    tt_event_take_words(event, plain.words);
}

/* Sets all that a feed does. */
static inline void tt_event_from_streak(struct tt_event *event, const struct tt_streak_event *from) {
    event->thread = from->thread;
    event->overhead = 0;
    event->counts = NULL;
    tt_event_from_same_streak(event, from);
}

#endif
