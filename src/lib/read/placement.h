/* Where each process's ticks lie in the trace's time, whose zero is the earliest event. Processes that read
 * one counter form a group and are merged by ticks. Groups are merged by the wall clock, or failing that all
 * start at zero. A process that has its place keeps it, so times that were handed out stay true as a trace
 * grows. */
#ifndef TT_READ_PLACEMENT_H
#define TT_READ_PLACEMENT_H

#include "read/trace.h"

int tt_place_processes(struct tt_trace *trace);

/* A time t becomes t + offset + slope × (t - from). */
struct tt_move {
    tt_time from;
    double offset, slope;
};

/* Makes one move for each process, and then puts the trace's zero at the earliest again. Times that were
 * handed out before are no longer true. */
void tt_move_processes(struct tt_trace *trace, const struct tt_move *moves);

/* Takes back the notes on how clocks were merged, when something better has lined them up. */
void tt_placement_withdraw_notes(struct tt_trace *trace);

#endif
