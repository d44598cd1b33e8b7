/* Context switches, which were recorded from outside, as events of the threads that they befell. */
#ifndef TT_TTRACE_SWITCHES_H
#define TT_TTRACE_SWITCHES_H

#include "ttrace/blocks.h"

/* Finds the switches that lie between a known thread's first and last events. Their keys are times. */
uint32_t tt_switches_decode(const struct tt_blocks *blocks, const struct tt_block *block,
                            struct tt_item *items);

/* Both return 1 if they filled the event, and 0 if it falls in a gap. */
int tt_switches_fill_event(const struct tt_blocks *blocks, const uint32_t *record, struct tt_event *event);
int tt_off_cpu_fill_event(const struct tt_blocks *blocks, const struct tt_lane *lane, uint64_t from,
                          uint64_t to, bool is_preempted, struct tt_event *event);

#endif
