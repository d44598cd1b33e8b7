/* A trace's tables of functions and stacks. Equal ones are one object, whichever process or file they come
 * from, so pointers and indexes can be compared. Sources fill the tables before a cursor starts.
 *
 * Texts must be the trace's own, from tt_trace_string(). Both calls give NULL when memory runs out. */
#ifndef TT_READ_STACKS_H
#define TT_READ_STACKS_H

#include "read/trace.h"

const struct tt_function *tt_trace_function(struct tt_trace *trace, const char *name, const char *module,
                                            bool is_system);

/* A stack that would pass TT_STACK_MAX_DEPTH forgets its callers. */
const struct tt_stack *tt_trace_stack(struct tt_trace *trace, const struct tt_stack *caller,
                                      const struct tt_function *function, const char *file, uint32_t line);

#endif
