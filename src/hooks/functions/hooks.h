/* The hooks that compilers call at the start and the end of every function.
 *
 * Each executable and shared object links a hidden copy of its own. So a call of a hook is direct, a hook is
 * known by its return address alone, and nothing is left to point into a module that has been unloaded. The
 * copies record through the one library, as runtime/hook_entries.h describes. */
#ifndef TT_HOOKS_FUNCTIONS_HOOKS_H
#define TT_HOOKS_FUNCTIONS_HOOKS_H

#include "runtime/hook_entries.h"

#define TT_HIDDEN __attribute__((visibility("hidden")))

extern TT_HIDDEN struct TimeTraceDetail_hooks tt_function_hooks;

/* The constructor, which each CPU's file has beside its hooks. Link lines name it, to pull the hooks in
 * wherever the archive stands. */
TT_HIDDEN void tt_function_hooks_start(void);

/* Before the program's own constructors, whose priorities start at 101. */
#define TT_RUN_FIRST(function) \
    __attribute__((used, section(".init_array.00100"))) static void (*const run_first)(void) = function

/* If the instruction that ends at `end` calls a hook of a call, where that instruction starts; or else 0. It
 * reads nothing before `limit`. */
typedef uintptr_t tt_call_finder(uintptr_t end, uintptr_t limit);

TT_HIDDEN void tt_hooks_attach(tt_call_finder *call_before);

TT_HIDDEN struct tt_hook_origin tt_hooks_find_origin(const struct tt_code_bounds *code, uintptr_t hook,
                                                     uintptr_t identity, tt_call_finder *call_before);

/* A frame pointer that is further than this above the stack pointer is taken to be no frame pointer. */
#define TT_LARGEST_FRAME 0x1000000

#endif
