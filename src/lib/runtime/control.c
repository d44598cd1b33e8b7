#include "runtime/control.h"

#include "runtime/process.h"

/* The low half never falls below this, so that not even a frozen word equals a shut or a busy gate. */
enum { FIRST_CONTROL = 4 | TIMETRACE_ON_ };

uint64_t TimeTraceDetail_control_v1 = FIRST_CONTROL;

#define ONE_TOUCH UINT64_C(2)
#define ONE_RESET (UINT64_C(1) << 32)

static bool replace(uint64_t *seen, uint64_t wanted) {
    return __atomic_compare_exchange_n(&TimeTraceDetail_control_v1, seen, wanted, true, __ATOMIC_SEQ_CST,
                                       __ATOMIC_RELAXED);
}

static uint64_t touched(uint64_t control) {
    uint32_t low = (uint32_t)(control + ONE_TOUCH);
    if (low < (FIRST_CONTROL & ~TIMETRACE_ON_))
        low += FIRST_CONTROL & ~TIMETRACE_ON_;
    return (control & ~(uint64_t)UINT32_MAX) | low;
}

void tt_control_touch(void) {
    for (uint64_t seen = TimeTraceDetail_control(); !replace(&seen, touched(seen));)
        continue;
}

void tt_control_start_frozen(void) {
    if ((uint32_t)TimeTraceDetail_control() == FIRST_CONTROL)
        tt_control_freeze();
}

void tt_control_freeze(void) {
    __atomic_fetch_and(&TimeTraceDetail_control_v1, ~(uint64_t)TIMETRACE_ON_, __ATOMIC_SEQ_CST);
}

void tt_control_resume(void) {
    for (uint64_t seen = TimeTraceDetail_control();
         !(seen & TIMETRACE_ON_) && !replace(&seen, touched(seen) | TIMETRACE_ON_);)
        continue;
}

void tt_control_publish(struct tt_pool *pool) {
    uint32_t resets = tt_control_resets(__atomic_load_n(&TimeTraceDetail_control_v1, __ATOMIC_SEQ_CST));
    uint32_t known = __atomic_load_n(&pool->info->resets, __ATOMIC_RELAXED);
    while ((int32_t)(resets - known) > 0 &&
           !__atomic_compare_exchange_n(&pool->info->resets, &known, resets, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
        continue;
}

void tt_control_reset(void) {
    __atomic_fetch_add(&TimeTraceDetail_control_v1, ONE_RESET, __ATOMIC_SEQ_CST);
    tt_process_enter();
    struct tt_pool *pool = tt_process_pool();
    if (pool) {
        tt_control_publish(pool);
        __atomic_store_n(&pool->info->dropped, 0, __ATOMIC_RELAXED);
    }
    tt_process_leave();
}
