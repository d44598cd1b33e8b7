#include "read/stacks.h"

#include <stdlib.h>

#include "base/error.h"

const struct tt_function *tt_trace_function(struct tt_trace *trace, const char *name, const char *module,
                                            bool is_system) {
    const uintptr_t key[] = {(uintptr_t)name, (uintptr_t)module, is_system};
    int index = tt_intern_find(&trace->function_keys, key, sizeof key);
    if (index >= 0)
        return trace->functions.items[index];
    struct tt_function *function = malloc(sizeof *function);
    if (!function || !tt_array_reserve(&trace->functions, trace->functions.count + 1) ||
        (index = tt_intern_add(&trace->function_keys, key, sizeof key)) < 0) {
        free(function);
        (void)tt_error_no_memory();
        return NULL;
    }
    *function = (struct tt_function){index, name, module, is_system};
    return trace->functions.items[trace->functions.count++] = function;
}

const struct tt_stack *tt_trace_stack(struct tt_trace *trace, const struct tt_stack *caller,
                                      const struct tt_function *function, const char *file, uint32_t line) {
    if (caller && caller->depth == TT_STACK_MAX_DEPTH)
        caller = NULL;
    const uintptr_t key[] = {(uintptr_t)caller, (uintptr_t)function, (uintptr_t)file, line};
    int index = tt_intern_find(&trace->stack_keys, key, sizeof key);
    if (index >= 0)
        return trace->stacks.items[index];
    struct tt_stack *stack = malloc(sizeof *stack);
    if (!stack || !tt_array_reserve(&trace->stacks, trace->stacks.count + 1) ||
        (index = tt_intern_add(&trace->stack_keys, key, sizeof key)) < 0) {
        free(stack);
        (void)tt_error_no_memory();
        return NULL;
    }
    *stack = (struct tt_stack){index, caller, function, file, line, .depth = caller ? caller->depth + 1 : 1};
    return trace->stacks.items[trace->stacks.count++] = stack;
}
