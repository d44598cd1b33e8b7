/* Text with only PerfUtils' own lines. Not API, but exported: code that is linked apart from the recorder,
 * in another module or beside the shared library, can reach it in no other way. */
#ifndef TT_WRITE_PLAIN_H
#define TT_WRITE_PLAIN_H

#include <stdio.h>

#include "timetrace/detail/api.h"

/* Each call below returns 0; this, having written nothing; or -errno with the message set. */
enum { TT_PLAIN_EMPTY = 1 };

struct tt_plain_event {
    uint64_t ticks;
    const char *format;
    uint32_t arguments[4];
};

/* This process's trace; without `keeps_old`, from the start of the last ring that wrapped. */
TIMETRACE_API int TimeTraceDetail_printPlain_v1(FILE *stream, double ticks_per_second, int keeps_old);

/* Events that the caller has kept, in the order given. */
TIMETRACE_API int TimeTraceDetail_printEvents_v1(FILE *stream, double ticks_per_second,
                                                 const struct tt_plain_event *events, size_t count);

/* Closes the trace. A NULL one has failed already. */
struct tt_trace;
int tt_plain_write(struct tt_trace *trace, FILE *stream, double ticks_per_second, int keeps_old);

#endif
