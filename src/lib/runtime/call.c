#include "runtime/call.h"

#include "base/assert.h"

void tt_visit_start(struct tt_visit *visit, struct tt_call *call) {
    TT_ASSERT(call->recorder && call->work_start);
    tt_signals_block(&visit->signals);
    call->control = TimeTraceDetail_control();
    visit->free_rings = tt_ring_bit(TT_RING_LAST);
    if (!call->recorder->second_ring_busy)
        visit->free_rings |= tt_ring_bit(TT_RING_SECOND);
    if (TimeTraceDetail_thread_v1.gate != TIMETRACE_BUSY_)
        visit->free_rings |= tt_ring_bit(TT_RING_MAIN);
    visit->ring = &call->recorder->rings[__builtin_ctz(visit->free_rings)];
    visit->earlier_overhead = visit->ring->overhead;
}

void tt_visit_end(const struct tt_visit *visit, const struct tt_call *call) {
    /* What the ring counted during the visit is part of the whole. */
    visit->ring->overhead = visit->earlier_overhead;
    tt_ring_add_overhead(visit->ring, call->work_start);
    /* The main ring may have changed blocks, and has overhead to report, so the next event must take the
     * general path. A record that was interrupted just past the gate still finds a block that is safe to look
     * at. */
    if (visit->free_rings & tt_ring_bit(TT_RING_MAIN)) {
        TimeTraceDetail_thread_v1.gate = TT_GATE_SHUT;
        TimeTraceDetail_thread_v1.block = &tt_full_block;
    }
    tt_signals_restore(&visit->signals);
}
