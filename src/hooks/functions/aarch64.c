/* Both compilers call the __cyg pair as they would any function. The test for a muted one is assembly, so
 * that it is a few instructions in any build, and so that the function's frame pointer is still at hand. */
#include "functions/hooks.h"

#if defined(__aarch64__) && defined(__LP64__)

#include "record/traced.h"
#include "runtime/gate.h"

_Static_assert(offsetof(struct TimeTraceDetail_hooks, slots) == 8 && TT_HOOK_RETURN == 1,
               "the numbers in the assembly");

__asm__(".pushsection .text\n"
        ".macro hook name, role\n"
        "    .globl \\name\n"
        "    .hidden \\name\n"
        "    .type \\name, %function\n"
        "    .p2align 6\n"
        "\\name:\n"
        "    .cfi_startproc\n"
        "    adrp x1, tt_function_hooks\n"
        "    add x1, x1, :lo12:tt_function_hooks\n"
        "    ldar x2, [x1]\n"
        "    ldr x5, [x1, 8]\n"
        "    and x2, x2, x30\n"
        "    ldr w3, [x5, x2]\n"
        "    tbz w3, 31, 1f\n"
        "    ret\n"
        "1:  add x5, x5, x2\n"
        "    mov x1, x30\n"
        "    mov x2, x29\n"
        "    mov x3, sp\n"
        "    mov w4, \\role\n"
        "    b tt_hooks_record\n"
        "    .cfi_endproc\n"
        "    .size \\name, . - \\name\n"
        ".endm\n"
        "hook __cyg_profile_func_enter, 0\n"
        "hook __cyg_profile_func_exit, 1\n"
        ".popsection");

/* gcc puts a function's frame pointer below its variables, so that two calls from one place would differ. The
 * caller's is the same for both. A thread's or a fiber's first function has no caller. */
__attribute__((no_sanitize("address"))) static inline uint32_t frame_of(const uintptr_t *pointer,
                                                                        uintptr_t stack) {
    uintptr_t own = (uintptr_t)pointer;
    if (own - stack >= TT_LARGEST_FRAME)
        return (uint32_t)stack;
    return (uint32_t)(*pointer - own - 1 < TT_LARGEST_FRAME ? *pointer : own + sizeof own);
}

TT_QUICK bool try_quickly(uint64_t control, uint32_t tag, uint32_t frame) {
    struct tt_passage passage;
    intptr_t place = __atomic_load_n(tt_function_hooks.gate_place, __ATOMIC_RELAXED);
    if ((int32_t)tag <= 0 || !tt_gate_equals(place, control) ||
        !tt_passage_enter(&passage, place, control, TT_FUNCTION_EVENT_WORDS))
        return false;
    tt_passage_put(&passage, 0, frame);
    return tt_passage_finish(&passage, tag, TT_FUNCTION_EVENT_WORDS).tag;
}

TT_HIDDEN void tt_hooks_record(uintptr_t identity, uintptr_t hook, const uintptr_t *frame_pointer,
                               uintptr_t stack, enum tt_hook_role role, const uint32_t *slot);

__attribute__((used)) void tt_hooks_record(uintptr_t identity, uintptr_t hook, const uintptr_t *frame_pointer,
                                           uintptr_t stack, enum tt_hook_role role, const uint32_t *slot) {
    uint64_t control = __atomic_load_n(tt_function_hooks.control, __ATOMIC_RELAXED);
    uint32_t frame = frame_of(frame_pointer, stack);
    tt_signal_fence();
    if (!TIMETRACE_LIKELY_(try_quickly(control, __atomic_load_n(slot, __ATOMIC_ACQUIRE), frame)) &&
        control & TIMETRACE_ON_)
        TimeTraceDetail_recordHook_v2(&tt_function_hooks, hook, frame, identity, role);
}

extern TT_HIDDEN const char enter_hook[] __asm__("__cyg_profile_func_enter");

static uintptr_t call_before(uintptr_t end, uintptr_t limit) {
    const uint32_t branch_and_link = 0x94000000, distance_bits = 0x03ffffff;
    uintptr_t start = end - sizeof(uint32_t);
    if (end % sizeof(uint32_t) || end - limit < sizeof(uint32_t))
        return 0;
    uint32_t distance = (uint32_t)(((uintptr_t)enter_hook - start) / sizeof(uint32_t)) & distance_bits;
    return *(const uint32_t *)start == (branch_and_link | distance) ? start : 0;
}

void tt_function_hooks_start(void) {
    tt_hooks_attach(call_before);
}

TT_RUN_FIRST(tt_function_hooks_start);

#endif
