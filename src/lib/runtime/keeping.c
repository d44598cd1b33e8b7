#include "runtime/keeping.h"

#include "record/open_requests.h"
#include "runtime/call.h"
#include "runtime/control.h"

static uint32_t keep_setting(void) {
    return __atomic_load_n(&tt_process.keep, __ATOMIC_RELAXED);
}

/* The thread pins its own blocks, and publishes the interval so that other threads hold theirs. */
void TimeTraceDetail_keep_v1(uint64_t from, uint64_t to) {
    if ((int64_t)(to - from) <= 0)
        return;
    struct tt_call call;
    if (tt_call_start(&call, TT_CALL_IF_ON) && call.recorder) {
        struct tt_thread_info *thread = &call.recorder->thread;
        struct tt_visit visit;
        call.work_start = to;
        tt_visit_start(&visit, &call);
        struct tt_keep_request request = {from, to, keep_setting(), tt_control_resets(call.control),
                                          visit.free_rings};
        tt_slowest_offer(&thread->pool->slowest,
                         (struct tt_slow_interval){from, to, request.resets, thread->number}, request.limit);
        TimeTraceDetail_thread_v1.keepAbove =
            tt_keeper_offer(&call.recorder->keeper, call.recorder->rings, &request);
        tt_visit_end(&visit, &call);
    }
    tt_call_end(&call);
}

__attribute__((noinline)) void TimeTracePlain_keepIfSlow(uint64_t startTicks) {
    uint64_t now = TimeTraceClock_now();
    if (!TIMETRACE_LIKELY_(now - startTicks <= tt_gate_load(tt_gate_place(), keepAbove)))
        TimeTraceDetail_keep_v1(startTicks, now);
}

/* A request pins nothing: its own thread holds blocks for it as every other does. So it needs no system call.
 */
void tt_keeping_offer_request(uint64_t from, uint64_t to) {
    if ((int64_t)(to - from) <= 0)
        return;
    struct tt_call call;
    if (tt_call_start(&call, TT_CALL_IF_ON) && call.recorder) {
        struct tt_pool *pool = call.recorder->thread.pool;
        struct tt_slow_interval interval = {from, to, tt_control_resets(call.control), 0};
        struct tt_slowest_answer answer = tt_slowest_offer(&pool->slowest, interval, keep_setting());
        TimeTraceDetail_thread_v1.keepRequestsAbove = answer.threshold;
        if (answer.is_published)
            tt_hold_check_history(&call.recorder->rings[TT_RING_MAIN].hold, pool, interval);
    }
    tt_call_end(&call);
}

void tt_keeping_prepare_open_requests(void) {
    struct tt_call call;
    if (tt_call_start(&call, TT_CALL_IF_ON) && call.recorder) {
        struct tt_visit visit;
        call.work_start = TimeTraceClock_now();
        tt_visit_start(&visit, &call);
        tt_open_requests_create();
        tt_visit_end(&visit, &call);
    }
    tt_call_end(&call);
}

void tt_keeping_note_forgotten_request(void) {
    struct tt_call call;
    if (tt_call_start(&call, TT_CALL_IF_ON) && call.recorder && keep_setting())
        tt_pool_flag(call.recorder->thread.pool, TT_PROCESS_REQUESTS_FORGOTTEN);
    tt_call_end(&call);
}
