/* Context switches, which were recorded from outside by process id, thread id and the kernel's clock, as
 * layers of the threads that they befell. */
#ifndef TT_TTRACE_SWITCHES_H
#define TT_TTRACE_SWITCHES_H

#include "ttrace/index.h"

struct tt_switch {
    const struct tt_indexed_thread *thread;
    struct tt_interval off_cpu;
    bool is_preempted;
};

/* Finds the switches that lie between a known thread's first and last events or samples. Their keys are
 * times. */
uint32_t tt_switches_decode(const struct tt_index *index, const struct tt_block *block,
                            struct tt_item *items);

/* `words` follow the tag of one of those. */
struct tt_switch tt_switch_read(const struct tt_index *index, const uint32_t *words);

#endif
