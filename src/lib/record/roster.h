/* The roster: where each registered site is in the program's memory, so that a switch can park them all. A
 * site may belong to a plugin that has been unloaded since, and whose addresses hold something else by now.
 * So one that is outside the lasting modules is touched only while the loader holds its module in place, and
 * only if it still is the site that was enrolled. */
#ifndef TT_RECORD_ROSTER_H
#define TT_RECORD_ROSTER_H

#include "record/parking.h"

/* Call it before the number goes into the site. Returns false if there is no memory. Safe in a signal
 * handler. */
bool tt_roster_enrol(struct TimeTraceDetail_site *site, uint32_t number);

/* Takes the page faults of the first call. */
void tt_roster_warm_up(void);

enum tt_parking_outcome {
    TT_PARKED_ALL,
    TT_PARKED_LASTING,    /* the others are out of reach for good: see tt_module_may_be_locked_out() */
    TT_PARKING_POSTPONED, /* the loader is at work just now */
};

enum tt_parking_outcome tt_roster_park_all(void);

#endif
