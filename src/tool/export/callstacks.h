/* Samples as Perfetto's own, from which it draws a flame graph of any stretch of time. Each function and each
 * stack is written once, before its first sample. */
#ifndef TT_EXPORT_CALLSTACKS_H
#define TT_EXPORT_CALLSTACKS_H

#include "base/intern.h"
#include "read/event.h"

/* Zeroed, it has written nothing. */
struct tt_callstacks {
    TT_ARRAY(bool) known_stacks, known_functions;
    struct tt_intern modules;
    uint64_t cpu_ns; /* of all samples so far */
};

/* The sample has a stack. A failure is left in output->status. */
void tt_callstacks_write(struct tt_callstacks *callstacks, struct tt_output *output, uint32_t pid,
                         uint32_t tid, int64_t time, const struct tt_event *sample);

void tt_callstacks_free(struct tt_callstacks *callstacks);

#endif
