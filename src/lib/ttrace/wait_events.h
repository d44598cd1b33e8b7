/* From the record of a wait or a turn to an event. */
#ifndef TT_TTRACE_WAIT_EVENTS_H
#define TT_TTRACE_WAIT_EVENTS_H

#include "ttrace/entry.h"

/* `words` start at the record's tag. `flags` adds to its own, and the event points to `wait`. Returns 1, 0 if
 * the wait's site is not described, or -ENOMEM. */
int tt_wait_event_make(const struct tt_descriptions *descriptions, const struct tt_indexed_thread *thread,
                       const uint32_t *words, uint32_t flags, struct tt_wait *wait, struct tt_event *event);

/* `site` is that of a turn's begin. `flags` adds to the record's own enum tt_turn_flag. */
void tt_turn_event_make(const struct tt_site *site, const struct tt_indexed_thread *thread,
                        const uint32_t *words, uint32_t flags, struct tt_event *event);

#endif
