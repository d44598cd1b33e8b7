/* A scope's pinning of its thread to the CPU that it is on. A thread that starts meanwhile inherits the
 * pinning, and is let go with it. */
#ifndef TT_COUNTERS_PIN_H
#define TT_COUNTERS_PIN_H

#include "cpu/tasks.h"

struct tt_pin {
    bool has_mask;
    int cpu; /* or -1, if the thread was not pinned by this */
    unsigned long releases_before;
    TimeTraceCpuSet mask;
    tt_tids threads; /* those there were; release with free(threads.items) if the pin is never ended */
};

/* A thread that cannot be pinned is left as it is. */
void tt_pin_begin(struct tt_pin *pin);
void tt_pin_end(struct tt_pin *pin);

#endif
