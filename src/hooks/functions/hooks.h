/* The hooks that compilers call at the start and the end of every function.
 *
 * Each executable and shared object links a hidden copy of its own. So a call of a hook is direct, a hook is
 * known by its return address alone, and nothing is left to point into a module that has been unloaded. The
 * copies record through the one library, as runtime/hook_entries.h describes. */
#ifndef TT_HOOKS_FUNCTIONS_HOOKS_H
#define TT_HOOKS_FUNCTIONS_HOOKS_H

#include "runtime/hook_entries.h"

#define TT_HIDDEN __attribute__((visibility("hidden")))

/* Link lines name it, to pull in the hooks wherever the archive stands, and before the C library's stubs. */
extern TT_HIDDEN struct TimeTraceDetail_hooks tt_function_hooks;

/* Each CPU's file has these. The first runs before any hook can reach the library. */
TT_HIDDEN void tt_hooks_prepare(void);

/* If the instruction that ends at `end` calls a hook of a call, where that instruction starts; or else 0. It
 * reads nothing before `limit`. */
TT_HIDDEN uintptr_t tt_hooks_call_before(uintptr_t end, uintptr_t limit);

TT_HIDDEN struct tt_hook_origin tt_hooks_find_origin(const struct tt_code_bounds *code, uintptr_t hook,
                                                     uintptr_t identity);

/* A frame pointer that is further than this above the stack pointer is taken to be no frame pointer. */
#define TT_LARGEST_FRAME 0x1000000

#endif
