/* The general record path, for any event that a quick one cannot store: a thread's or a site's first, one
 * that needs a new block, one after a gap, or one from a signal handler that interrupted another. While
 * recording is on, an event that comes here is either stored or counted as dropped. */
#ifndef TT_RUNTIME_RECORD_H
#define TT_RUNTIME_RECORD_H

#include "runtime/gate.h"

/* `packed` holds the arguments as a site lays them out, and `stamp` matters only to a site of recordAt. A
 * NULL site is the end of a span, and then `packed` is its begin's key, or NULL. */
struct tt_written tt_record_anything(struct TimeTraceDetail_site *site, const char *format, uint32_t types,
                                     const uint32_t *packed, uint64_t stamp);

/* Counts an event as dropped, unless recording is off. */
void tt_record_drop(void);

static inline uint32_t tt_end_tag(const uint32_t *key) {
    return tt_event_tag(TT_END_SITE, key ? 3 : 2);
}

#endif
