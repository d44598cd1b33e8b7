#include "runtime/hook_entries.h"

#include "base/shield.h"
#include "base/warn.h"
#include "clock/clock.h"
#include "record/frequent.h"
#include "runtime/call.h"
#include "runtime/record.h"

enum {
    /* Calls come much faster than trace points. */
    DEFAULT_RING_BLOCKS = (4 << 20) / TT_BLOCK_SIZE,
    /* What the general path wants free in a block, besides room for counts. */
    SPARE_WORDS = 10,
    /* Of calls into the library, by one thread: more than signal handlers are likely to cause. */
    SUSPECT_DEPTH = 3,
};

void TimeTraceDetail_attachHooks_v2(struct TimeTraceDetail_hooks *hooks) {
    int saved_errno = errno;
    tt_lifetime_start();
    struct tt_loaded_module *module = tt_loaded_find((uintptr_t)hooks);
    if (module && tt_traced_add_table(module)) {
        if (!__atomic_load_n(&tt_process.has_ring_size, __ATOMIC_RELAXED))
            tt_ring_set_size(DEFAULT_RING_BLOCKS);
        hooks->module = module;
        hooks->gate_place = &tt_process_gate_page.place;
        hooks->control = &TimeTraceDetail_control_v1;
        __atomic_store_n(&hooks->slots, module->slots, __ATOMIC_RELEASE);
        /* Pairs with the hooks' first load: no offset but 0 is used with the slot that they had before. */
        __atomic_store_n(&hooks->slot_mask, module->slot_mask, __ATOMIC_RELEASE);
    } else {
        tt_warn("cannot trace the functions of %s: out of memory", module ? module->path : "a module");
    }
    errno = saved_errno;
}

/* gcc's -finstrument-functions also hooks the calls that it has inlined. Those are muted from the start, so
 * that with every compiler a function is what remains after inlining. */
static void meet(struct tt_pool *pool, const struct TimeTraceDetail_hooks *hooks, uintptr_t hook,
                 uintptr_t identity, enum tt_hook_role role) {
    struct tt_loaded_module *module = hooks->module;
    const struct tt_code_bounds code = {module->code_start, module->code_end, module->unwind_index};
    struct tt_hook_origin origin = hooks->find_origin(&code, hook, identity);
    bool is_inlined = false;
    if (role == TT_HOOK_CALL) {
        is_inlined = origin.entry && origin.entry != hook;
        if (!is_inlined)
            tt_traced_add_call(pool, module, hook, origin.start, identity);
    } else if (origin.is_thunk) {
        is_inlined = true; /* as good as: it is no call of its own */
    } else if (!origin.entry) {
        tt_traced_add_stray_return(pool, module, hook, origin.start);
    } else {
        uint32_t tag = __atomic_load_n(tt_traced_slot(module, origin.entry), __ATOMIC_ACQUIRE);
        /* There is none if the call began while recording was off. */
        struct tt_traced_function *function = tt_traced_find(tt_tag_number(tag));
        is_inlined = function && function->identity != identity;
        if (function && !is_inlined)
            tt_traced_add_return(function, hook);
    }
    if (is_inlined)
        __atomic_store_n(tt_traced_slot(module, hook), TT_SLOT_MUTED, __ATOMIC_RELAXED);
}

/* Roughly, since the true rate is not known until the process is some milliseconds old. */
static double ticks_per_ns(void) {
    static double known;
    double rate;
    __atomic_load(&known, &rate, __ATOMIC_RELAXED);
    if (rate > 0)
        return rate;
    struct tt_anchor first = tt_clock_first_anchor(), now = tt_clock_anchor();
    rate = (double)(now.ticks - first.ticks) / (double)(now.raw_ns - first.raw_ns);
    rate = rate > 1e-3 && rate < 100 ? rate : 1;
    __atomic_store(&known, &rate, __ATOMIC_RELAXED);
    return rate;
}

/* A longjmp out of a hook leaves the main ring busy for good, and the thread then fills its second. */
static struct tt_ring *ring_in_use(struct tt_recorder *recorder) {
    return &recorder
                ->rings[TimeTraceDetail_thread_v1.gate != TIMETRACE_BUSY_ ? TT_RING_MAIN : TT_RING_SECOND];
}

static bool is_block_full(struct tt_recorder *recorder) {
    const struct tt_block *block = ring_in_use(recorder)->block;
    uint32_t count_words =
        recorder->thread.counters ? tt_most_count_words(recorder->thread.counter_count) : 0;
    return block && block->used + count_words + SPARE_WORDS > TT_BLOCK_WORDS;
}

static void examine_full_block(struct tt_call *call) {
    sigset_t signals;
    if (__atomic_load_n(&tt_process.records_all_functions, __ATOMIC_RELAXED) ||
        !is_block_full(call->recorder) || !tt_frequent_is_due())
        return;
    call->work_start = call->work_start ? call->work_start : TimeTraceClock_now();
    TT_SHIELD_FLOATS();
    tt_signals_block(&signals);
    const struct tt_block *block = ring_in_use(call->recorder)->block;
    if (block)
        tt_frequent_examine(call->recorder->thread.pool, block, ticks_per_ns());
    tt_signals_restore(&signals);
}

static void record(struct TimeTraceDetail_hooks *hooks, uintptr_t hook, uint32_t frame, uintptr_t identity,
                   enum tt_hook_role role) {
    struct tt_call call;
    const uint32_t *slot = tt_traced_slot(hooks->module, hook);
    /* The hooks only read the gate's place. In a program with no trace points, nothing else would find it. */
    (void)tt_gate_place();
    if (__atomic_load_n(&hooks->known_place, __ATOMIC_RELAXED) != tt_gate_likely_place())
        __atomic_store_n(&hooks->known_place, tt_gate_likely_place(), __ATOMIC_RELAXED);
    if (tt_call_start(&call, TT_CALL_IF_ON)) {
        uint32_t tag = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (call.recorder && !tag) {
            call.work_start = TimeTraceClock_now();
            meet(call.recorder->thread.pool, hooks, hook, identity, role);
            tag = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        }
        if (call.recorder)
            examine_full_block(&call);
        /* If that has muted this very function, a call would get no return; but a return still has its call.
         */
        if (role == TT_HOOK_CALL)
            tag = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (call.work_start)
            tt_ring_add_overhead(ring_in_use(call.recorder), call.work_start);
        struct TimeTraceDetail_site site = {.literal = {"", tag, tt_tag_number(tag)}, .isLiteral = true};
        if (tag && !(tag & TT_SLOT_MUTED))
            tt_record_anything(&site, "", 0, &frame, 0);
        else if (!tag && role == TT_HOOK_CALL)
            tt_record_drop();
    }
    tt_call_end(&call);
}

/* A program may have its own memcpy or clock_gettime, with hooks, which the library's calls of those would
 * enter without end. With signals blocked, any hook that comes can only be such a call. */
void TimeTraceDetail_recordHook_v2(struct TimeTraceDetail_hooks *hooks, uintptr_t hook, uint32_t frame,
                                   uintptr_t identity, enum tt_hook_role role) {
    static __thread bool is_sealed;
    const struct tt_loaded_module *module = hooks->module;
    /* A hook that a function jumps to returns to its caller, which may be anywhere. */
    if (is_sealed || hook <= module->code_start || hook > module->code_end)
        return;
    if (tt_process_depth < SUSPECT_DEPTH) {
        record(hooks, hook, frame, identity, role);
        return;
    }
    sigset_t signals;
    tt_signals_block(&signals);
    is_sealed = true;
    record(hooks, hook, frame, identity, role);
    is_sealed = false;
    tt_signals_restore(&signals);
}
