/* A look at a ring's next event before the merge comes to it, for calls.h. */
#ifndef TT_TTRACE_AHEAD_H
#define TT_TTRACE_AHEAD_H

#include "ttrace/calls.h"
#include "ttrace/events.h"

#define TT_NOTHING_AHEAD ((struct tt_coming_event){.time = INT64_MIN})

/* The first takes an item of the entry's block. The second looks in the block after the entry's, and finds
 * nothing if history is missing between them. */
static inline struct tt_coming_event tt_ahead_in_block(const struct tt_event_maker *maker,
                                                       const struct tt_entry *entry, const uint32_t *words,
                                                       tt_time time) {
    if (words[0] & TT_TAG_RECORD)
        return TT_NOTHING_AHEAD;
    const struct tt_site *site = tt_plain_site(maker, entry->thread->described, words[0]);
    if (!site || !site->hook)
        return (struct tt_coming_event){.time = time};
    return (struct tt_coming_event){{.site = site, .frame = words[2]}, time};
}

struct tt_coming_event tt_ahead_in_next_block(const struct tt_event_maker *maker,
                                              const struct tt_entry *entry);

/* The first hook in the rest of the run or in the next block. It has no site if a gap comes first. */
struct tt_run;
struct tt_hook_event tt_ahead_find_hook(const struct tt_event_maker *maker, const struct tt_run *run);

#endif
