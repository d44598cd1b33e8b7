/* The loops of events.c that are compiled apart: one is slow to compile, and two need TIMETRACE_INLINE. */
#ifndef BENCH_EVENT_LOOPS_H
#define BENCH_EVENT_LOOPS_H

#include "support/loops.h"

double many_sites(void *context);
double inline_no_ints(void *context);
double inline_four_ints(void *context);

#endif
