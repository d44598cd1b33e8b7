/* The rare half of TimeTrace_keepIfSlow: an interval that may be among the thread's longest. */
#include "runtime/call.h"
#include "runtime/control.h"

void TimeTraceDetail_keep_v1(uint64_t from, uint64_t to) {
    if ((int64_t)(to - from) <= 0)
        return;
    struct tt_call call;
    if (tt_call_start(&call, TT_CALL_IF_ON) && call.recorder) {
        struct tt_visit visit;
        call.work_start = to;
        tt_visit_start(&visit, &call);
        struct tt_keep_request request = {from, to, __atomic_load_n(&tt_process.keep, __ATOMIC_RELAXED),
                                          tt_control_resets(call.control), visit.free_rings};
        TimeTraceDetail_thread_v1.keepAbove =
            tt_keeper_offer(&call.recorder->keeper, call.recorder->rings, &request);
        tt_visit_end(&visit, &call);
    }
    tt_call_end(&call);
}
