/* The parts of a trace that work on all its sources together. */
#ifndef TT_READ_CURSOR_H
#define TT_READ_CURSOR_H

#include "read/source.h"

struct tt_stream *tt_stream_create(void);
void tt_stream_close(struct tt_stream *stream);

/* Places every process on one timeline, whose zero is the earliest event. */
int tt_timeline_build(struct tt_trace *trace);

/* Gives every thread its tag. */
int tt_tags_assign(struct tt_trace *trace);

#endif
