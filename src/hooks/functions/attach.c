#include "functions/hooks.h"
#include "record/traced.h"

/* Some code runs before any constructor, such as that which picks an ifunc, when there may be no TLS yet. */
static uint32_t muted_slot = TT_SLOT_MUTED;

struct TimeTraceDetail_hooks tt_function_hooks = {.slots = &muted_slot};

static tt_call_finder *call_finder;

static struct tt_hook_origin find_origin(const struct tt_code_bounds *code, uintptr_t hook,
                                         uintptr_t identity) {
    return tt_hooks_find_origin(code, hook, identity, call_finder);
}

void tt_hooks_attach(tt_call_finder *call_before) {
    call_finder = call_before;
    tt_function_hooks.find_origin = find_origin;
    TimeTraceDetail_attachHooks_v2(&tt_function_hooks);
}
