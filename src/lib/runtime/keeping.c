#include "runtime/keeping.h"

#include "base/peer.h"
#include "clock/clock.h"
#include "record/open_requests.h"
#include "record/slowest.h"
#include "runtime/call.h"
#include "runtime/control.h"

static uint32_t keep_setting(void) {
    return __atomic_load_n(&tt_process.keep, __ATOMIC_RELAXED);
}

/* The kernel's clock needs no calibration, and so no wait. It is read only every so many ticks. */
static inline uint32_t present_window(struct tt_recorder *recorder, uint64_t now) {
    const uint64_t ticks_between_checks = 1 << 18;
    if (now - recorder->window_checked >= ticks_between_checks) {
        recorder->window_checked = now;
        tt_slowest_turn_window(recorder->thread.pool, tt_clock_raw_ns(),
                               __atomic_load_n(&tt_process.keep_window_ns, __ATOMIC_RELAXED));
    }
    return tt_published_window(recorder->thread.pool->blocks);
}

static inline struct tt_threshold present_terms(const struct tt_call *call, uint64_t now) {
    return (struct tt_threshold){0, keep_setting(), tt_control_resets(call->control),
                                 present_window(call->recorder, now)};
}

static inline bool is_worth_offering(uint64_t length, const struct tt_threshold *known,
                                     struct tt_threshold terms) {
    return length > known->length || known->limit != terms.limit || known->resets != terms.resets ||
           known->window != terms.window;
}

/* The length goes first, so that a signal handler's newer terms are never left beside an older length. */
static void remember(struct tt_threshold *known, struct tt_threshold terms, uint64_t length) {
    known->length = length;
    tt_signal_fence();
    known->limit = terms.limit;
    known->resets = terms.resets;
    known->window = terms.window;
}

static void prepare_slots(struct tt_pool *pool, uint32_t limit) {
    if (!tt_slowest_prepare(pool, limit))
        tt_pool_flag(pool, TT_PROCESS_KEEP_CUT);
}

/* The thread pins its own blocks, and publishes the interval so that other threads hold theirs. */
__attribute__((noinline)) static void offer_interval(struct tt_call *call, struct tt_threshold terms,
                                                     uint64_t from, uint64_t to) {
    struct tt_recorder *recorder = call->recorder;
    struct tt_visit visit;
    call->work_start = to;
    tt_visit_start(&visit, call);
    terms.resets = tt_control_resets(call->control);
    prepare_slots(recorder->thread.pool, terms.limit);
    tt_slowest_offer(recorder->thread.pool,
                     (struct tt_slow_interval){from, to, terms.resets, recorder->thread.number, terms.window},
                     terms.limit);
    struct tt_keep_request request = {from, to, terms.limit, terms.resets, terms.window, visit.free_rings};
    remember(&recorder->interval_threshold, terms,
             tt_keeper_offer(&recorder->keeper, recorder->rings, &request));
    tt_peer_keep(from, to);
    tt_visit_end(&visit, call);
}

void TimeTraceDetail_keep_v1(uint64_t from, uint64_t to) {
    if ((int64_t)(to - from) <= 0)
        return;
    struct tt_call call;
    if (tt_call_start(&call, TT_CALL_IF_ON) && call.recorder) {
        struct tt_threshold terms = present_terms(&call, to);
        if (is_worth_offering(to - from, &call.recorder->interval_threshold, terms))
            offer_interval(&call, terms, from, to);
        TimeTraceDetail_thread_v1.keepAbove = call.recorder->interval_threshold.length;
    }
    tt_call_end(&call);
}

__attribute__((noinline)) void TimeTracePlain_keepIfSlow(uint64_t startTicks) {
    uint64_t now = TimeTraceClock_now();
    if (!TIMETRACE_LIKELY_(now - startTicks <= tt_gate_load(tt_gate_place(), keepAbove)))
        TimeTraceDetail_keep_v1(startTicks, now);
}

/* A request pins nothing: its own thread holds blocks for it as every other does. So only the first needs a
 * system call. */
__attribute__((noinline)) static void offer_request(struct tt_call *call, struct tt_threshold terms,
                                                    uint64_t from, uint64_t to) {
    struct tt_recorder *recorder = call->recorder;
    struct tt_pool *pool = recorder->thread.pool;
    if (!tt_slowest_is_prepared(pool, terms.limit)) {
        struct tt_visit visit;
        call->work_start = to;
        tt_visit_start(&visit, call);
        prepare_slots(pool, terms.limit);
        tt_visit_end(&visit, call);
    }
    struct tt_slow_interval interval = {from, to, terms.resets, 0, terms.window};
    struct tt_slowest_answer answer = tt_slowest_offer(pool, interval, terms.limit);
    remember(&recorder->request_threshold, terms,
             tt_slowest_is_prepared(pool, terms.limit) ? answer.threshold : UINT64_MAX);
    if (answer.is_published) {
        tt_hold_check_history(&recorder->rings[TT_RING_MAIN].hold, pool, interval);
        tt_peer_keep(from, to);
    }
}

void tt_keeping_offer_request(uint64_t from, uint64_t to) {
    if ((int64_t)(to - from) <= 0)
        return;
    struct tt_call call;
    if (tt_call_start(&call, TT_CALL_IF_ON) && call.recorder) {
        struct tt_threshold terms = present_terms(&call, to);
        if (is_worth_offering(to - from, &call.recorder->request_threshold, terms))
            offer_request(&call, terms, from, to);
        TimeTraceDetail_thread_v1.keepRequestsAbove = call.recorder->request_threshold.length;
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
