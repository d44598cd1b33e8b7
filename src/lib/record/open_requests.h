/* When each request began that TimeTrace_endRequest has yet to end, since any thread may end it. This only
 * serves keeping: a request that is forgotten here is still recorded.
 *
 * An id hashes to a set of slots in one cache line. Each slot is one word, so any thread or signal handler
 * can change it with one instruction. A full set forgets its oldest request, which has probably ended in
 * another process. */
#ifndef TT_RECORD_OPEN_REQUESTS_H
#define TT_RECORD_OPEN_REQUESTS_H

#include <stdbool.h>
#include <stdint.h>

bool tt_open_requests_exist(void);

/* Makes the table, with its pages faulted in. Without it, every request is forgotten at once. */
void tt_open_requests_create(void);

void tt_open_requests_add(uint64_t id, uint64_t start);

/* For a request that is switched off, whose end must be left out too. It takes no clock read, and never takes
 * the place of one that is timed. */
void tt_open_requests_add_untimed(uint64_t id);

bool tt_open_requests_is_untimed(uint64_t id);

/* Returns when the request began, rounded down by less than 256 ticks, or 0 if it is not open. */
uint64_t tt_open_requests_take(uint64_t id, uint64_t now);

/* Whether any request has been forgotten. */
bool tt_open_requests_have_overflowed(void);

#endif
