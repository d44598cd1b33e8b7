/* A quick event with a reading of the thread's counters before it. */
#ifndef TT_RUNTIME_COUNTED_H
#define TT_RUNTIME_COUNTED_H

#include "runtime/gate.h"

/* The gate at `place` was seen to equal `gate`, which is tt_gate_counting() of the control word. */
struct tt_written tt_counted_record(intptr_t place, uint64_t gate, uint32_t tag, const uint32_t *packed);

#endif
