/* Offers slow intervals and requests for keeping. All of this is off the path of one that is not slow. */
#ifndef TT_RUNTIME_KEEPING_H
#define TT_RUNTIME_KEEPING_H

#include <stdint.h>

/* For a request that took longer than the thread's keepRequestsAbove, which this brings up to date. */
void tt_keeping_offer_request(uint64_t from, uint64_t to);

/* Makes the table of open requests, and counts that as the recorder's own time. */
void tt_keeping_prepare_open_requests(void);

/* A request has ended whose start the table may have forgotten. */
void tt_keeping_note_forgotten_request(void);

#endif
