/* Where each process's ticks lie in the trace's time, whose zero is the earliest event. Processes that read
 * one counter form a group and are merged by ticks. Groups are merged by the wall clock, or failing that all
 * start at zero. A process that has its place keeps it, so times that were handed out stay true as a trace
 * grows. */
#ifndef TT_READ_PLACEMENT_H
#define TT_READ_PLACEMENT_H

#include "read/trace.h"

int tt_place_processes(struct tt_trace *trace);

#endif
