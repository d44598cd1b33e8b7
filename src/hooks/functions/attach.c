#include "functions/hooks.h"
#include "record/traced.h"

/* Code runs before any constructor, such as that which picks an ifunc, when there may be no TLS yet. */
static uint32_t muted_slot = TT_SLOT_MUTED;

__attribute__((used)) struct TimeTraceDetail_hooks tt_function_hooks = {.slots = &muted_slot,
                                                                        .find_origin = tt_hooks_find_origin};

static void attach(void) {
    tt_hooks_prepare();
    TimeTraceDetail_attachHooks_v2(&tt_function_hooks);
}

/* Before the program's own constructors, whose priorities start at 101. */
__attribute__((used, section(".init_array.00100"))) static void (*const constructor)(void) = attach;
