/* Printing and saving this process's trace. */
#ifndef TT_RUNTIME_DUMP_H
#define TT_RUNTIME_DUMP_H

#include "read/trace.h"

/* A snapshot of the rings, not yet started. Returns NULL with the message set. */
struct tt_trace *tt_dump_snapshot(void);

void tt_output_at_exit(void);

#endif
