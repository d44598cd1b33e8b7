/* The DWARF expressions that unwind tables use: in PLT stubs, signal frames and realigned stacks. */
#ifndef TT_SYMBOLS_EXPRESSION_H
#define TT_SYMBOLS_EXPRESSION_H

#include <elfutils/libdw.h>
#include <string.h>

#include "symbols/unwind.h"

/* Fails outside the copy of the stack. */
static inline bool tt_unwinding_load(const struct tt_unwinding *state, uint64_t address, uint64_t *value) {
    uint64_t at = address - state->copy_address;
    if (at >= state->copy_size || state->copy_size - at < sizeof *value)
        return false;
    memcpy(value, state->copy + at, sizeof *value);
    return true;
}

/* Gives what the operations leave, or with `is_place` what is stored there, unless they say that it is the
 * value itself. Fails on an operation that it does not know. */
bool tt_expression_evaluate(const Dwarf_Op *operations, size_t count, const struct tt_unwinding *state,
                            uint64_t frame_address, bool is_place, uint64_t *result);

#endif
