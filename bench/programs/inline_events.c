#define TIMETRACE_INLINE
#include <timetrace.h>

#include "programs/event_loops.h"

TIMED_LOOP(no_ints, TimeTrace_record("nothing"))
TIMED_LOOP(four_ints, TimeTrace_record("%u %u %u %u", i, i + 1, i + 2, i + 3))

double inline_no_ints(void *context) {
    return no_ints(context);
}

double inline_four_ints(void *context) {
    return four_ints(context);
}
