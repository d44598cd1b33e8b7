#ifdef TT_HAS_LIBDW
#include "symbols/expression.h"

#include <dwarf.h>

enum { MOST_VALUES = 16 };

static bool read_register(const struct tt_unwinding *state, uint64_t number, uint64_t offset,
                          uint64_t *value) {
    if (number < TT_REGISTERS)
        *value = state->registers[number] + offset;
    return number < TT_REGISTERS;
}

/* For an operation that takes nothing from the stack. */
static bool produce(const Dwarf_Op *operation, const struct tt_unwinding *state, uint64_t frame_address,
                    uint64_t *value) {
    int code = operation->atom;
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
        return read_register(state, code - DW_OP_breg0, operation->number, value);
    if (code == DW_OP_bregx || code == DW_OP_regx)
        return read_register(state, operation->number, code == DW_OP_bregx ? operation->number2 : 0, value);
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
        *value = code - DW_OP_lit0;
    else if (code >= DW_OP_const1u && code <= DW_OP_consts)
        *value = operation->number;
    else if (code == DW_OP_call_frame_cfa)
        *value = frame_address;
    else
        return false;
    return true;
}

static bool combine(int code, uint64_t *left, uint64_t right) {
    switch (code) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left = right < 64 ? *left << right : 0;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

bool tt_expression_evaluate(const Dwarf_Op *operations, size_t count, const struct tt_unwinding *state,
                            uint64_t frame_address, bool is_place, uint64_t *result) {
    uint64_t values[MOST_VALUES];
    int depth = 0;
    for (const Dwarf_Op *operation = operations; operation < operations + count; operation++) {
        int code = operation->atom;
        is_place &= code != DW_OP_stack_value && code != DW_OP_regx;
        if (depth < MOST_VALUES && produce(operation, state, frame_address, &values[depth]))
            depth++;
        else if (depth >= 2 && combine(code, &values[depth - 2], values[depth - 1]))
            depth--;
        else if (depth && code == DW_OP_plus_uconst)
            values[depth - 1] += operation->number;
        else if (depth && code == DW_OP_deref &&
                 tt_unwinding_load(state, values[depth - 1], &values[depth - 1]))
            continue;
        else if (code != DW_OP_stack_value)
            return false;
    }
    if (!depth)
        return false;
    *result = values[depth - 1];
    return !is_place || tt_unwinding_load(state, *result, result);
}

#endif
