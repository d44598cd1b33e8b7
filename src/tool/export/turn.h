/* Pairs the begins and ends of one thread's turns, as TT_CURSOR_BARE_TURNS hands them out. */
#ifndef TT_EXPORT_TURN_H
#define TT_EXPORT_TURN_H

#include "read/event.h"

/* Zeroed, none is open. */
struct tt_turn {
    tt_time begin;
    bool is_open;
};

/* Returns whether the event ends a whole turn, which ran from turn->begin. */
static inline bool tt_turn_follow(struct tt_turn *turn, const struct tt_event *event) {
    bool was_open = turn->is_open;
    turn->is_open = event->kind == TT_EVENT_REQUEST_BEGIN;
    if (turn->is_open)
        turn->begin = event->time;
    return was_open && !turn->is_open && !event->gap;
}

#endif
