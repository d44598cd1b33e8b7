/* A look at a ring's next event before the merge comes to it, for calls.h. */
#ifndef TT_TTRACE_AHEAD_H
#define TT_TTRACE_AHEAD_H

#include "ttrace/calls.h"
#include "ttrace/events.h"

/* Each gives the event if it is a hook's and no history is missing before it, and else one with no site. The
 * first takes an item of the entry's block, and the second looks in the block after the entry's. */
static inline struct tt_hook_event tt_ahead_in_block(const struct tt_event_maker *maker,
                                                     const struct tt_entry *entry, const uint32_t *words) {
    const struct tt_site *site =
        words[0] & TT_TAG_RECORD ? NULL : tt_plain_site(maker, entry->thread->described, words[0]);
    return site && site->hook ? (struct tt_hook_event){site, words[2]} : (struct tt_hook_event){0};
}

struct tt_hook_event tt_ahead_in_next_block(const struct tt_event_maker *maker, const struct tt_entry *entry);

#endif
