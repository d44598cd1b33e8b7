#ifdef TT_HAS_LIBDW
#include <dwarf.h>
#include <stdlib.h>

#include "symbols/expression.h"
#include "symbols/opened.h"

enum { MOST_RULES = 1 << 16 };

#if defined(__aarch64__)
/* The bits above these may hold a signature. */
#define CODE_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)
#else
#define CODE_ADDRESS_MASK UINT64_MAX
#endif

/* How to get from the frame at one address to its caller. A frame's address is the caller's stack pointer. */
struct tt_unwind_rule {
    enum { NO_TABLE, NO_CALLER, BY_OFFSETS, BY_EXPRESSIONS } kind;
    uint8_t base_register, return_register, saved_count;
    int32_t base_offset;
    struct {
        int32_t number, offset; /* from the frame's address */
    } saved[];
};

/* .eh_frame first, since .debug_frame may mean loading all the debug information. Free it. */
static Dwarf_Frame *find_frame(struct tt_binary *binary, uint64_t address) {
    Dwarf_Addr bias = 0;
    Dwarf_Frame *frame;
    if (tt_binary_has_changed(binary))
        return NULL;
    Dwarf_CFI *table = dwfl_module_eh_cfi(binary->module, &bias);
    if (table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0)
        return frame;
    table = binary->is_system ? NULL : dwfl_module_dwarf_cfi(binary->module, &bias);
    return table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0 ? frame : NULL;
}

static bool is_saved_at_offset(const Dwarf_Op *operations, size_t count) {
    return operations[0].atom == DW_OP_call_frame_cfa &&
           (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst));
}

/* A register that has no rule keeps its value, whatever libdw takes the ABI to say. */
static void compile_rule(struct tt_unwind_rule *rule, Dwarf_Frame *frame) {
    Dwarf_Op room[3], *operations;
    size_t count;
    bool is_signal;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (return_register < 0 || return_register >= TT_REGISTERS ||
        dwarf_frame_cfa(frame, &operations, &count) || !count)
        return;
    bool is_plain =
        !is_signal && count == 1 && operations->atom == DW_OP_bregx && operations->number < TT_REGISTERS;
    *rule = (struct tt_unwind_rule){is_plain ? BY_OFFSETS : BY_EXPRESSIONS, (uint8_t)operations->number,
                                    (uint8_t)return_register, .base_offset = (int32_t)operations->number2};
    for (int number = 0; number < TT_REGISTERS; number++) {
        if (number == TT_REGISTER_SP || dwarf_frame_register(frame, number, room, &operations, &count))
            continue;
        bool is_undefined = !count && operations;
        if (is_undefined && number == return_register) {
            rule->kind = NO_CALLER;
            return;
        }
        if (count && is_saved_at_offset(operations, count)) {
            rule->saved[rule->saved_count].number = number;
            rule->saved[rule->saved_count++].offset = count == 2 ? (int32_t)operations[1].number : 0;
        } else if (count) {
            rule->kind = BY_EXPRESSIONS;
        }
    }
}

static void forget_rules(struct tt_binary *binary) {
    while (binary->rules.count)
        free(binary->rules.items[--binary->rules.count]);
    tt_map_free(&binary->rule_places);
    binary->rule_places = (struct tt_map){0};
}

/* Gives NULL when memory runs out. */
static const struct tt_unwind_rule *find_rule(struct tt_binary *binary, uint64_t address) {
    size_t known = tt_map_get(&binary->rule_places, address);
    if (known)
        return binary->rules.items[known - 1];
    if (binary->rules.count == MOST_RULES)
        forget_rules(binary);
    struct tt_unwind_rule *rule = calloc(1, sizeof *rule + TT_REGISTERS * sizeof *rule->saved);
    if (!rule || !tt_array_reserve(&binary->rules, binary->rules.count + 1) ||
        tt_map_set(&binary->rule_places, address, binary->rules.count + 1)) {
        free(rule);
        return NULL;
    }
    Dwarf_Frame *frame = find_frame(binary, address);
    if (frame)
        compile_rule(rule, frame);
    free(frame);
    return binary->rules.items[binary->rules.count++] = rule;
}

/* In an epilogue a register that has been popped is said to be below the stack pointer, where the copy does
 * not reach. It has its value again by then. */
static bool apply_offsets(struct tt_unwinding *state, const struct tt_unwind_rule *rule) {
    uint64_t *registers = state->registers,
             frame_address = registers[rule->base_register] + rule->base_offset;
    for (int i = 0; i < rule->saved_count; i++) {
        int number = rule->saved[i].number;
        if (!tt_unwinding_load(state, frame_address + rule->saved[i].offset, &registers[number]) &&
            number == rule->return_register)
            return false;
    }
    registers[TT_REGISTER_SP] = frame_address;
    state->is_in_call = true;
    return true;
}

static bool apply_expressions(struct tt_unwinding *state, Dwarf_Frame *frame) {
    const struct tt_unwinding callee = *state;
    Dwarf_Op room[3], *operations;
    size_t count;
    uint64_t frame_address, value;
    bool is_signal;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (dwarf_frame_cfa(frame, &operations, &count) ||
        !tt_expression_evaluate(operations, count, &callee, 0, false, &frame_address))
        return false;
    state->registers[TT_REGISTER_SP] = frame_address;
    state->is_in_call = !is_signal;
    for (int number = 0; number < TT_REGISTERS; number++) {
        if (dwarf_frame_register(frame, number, room, &operations, &count) || !count)
            continue;
        if (tt_expression_evaluate(operations, count, &callee, frame_address, true, &value))
            state->registers[number] = value;
        else if (number == return_register)
            return false;
    }
    return true;
}

/* Compilers that run inside a program keep a frame pointer, and write no tables. */
static enum tt_unwound follow_frame_pointer(struct tt_unwinding *state) {
    uint64_t *registers = state->registers, pointer = registers[TT_REGISTER_FP];
    if (pointer < registers[TT_REGISTER_SP] ||
        !tt_unwinding_load(state, pointer, &registers[TT_REGISTER_FP]) ||
        !tt_unwinding_load(state, pointer + 8, &registers[TT_REGISTER_PC]))
        return TT_UNWOUND_LOST;
    registers[TT_REGISTER_PC] &= CODE_ADDRESS_MASK;
    registers[TT_REGISTER_SP] = pointer + 16;
    state->is_in_call = true;
    return TT_UNWOUND_GUESS;
}

enum tt_unwound tt_unwind_step(struct tt_unwinding *state, struct tt_binary *binary, uint64_t address) {
    const struct tt_unwind_rule *rule = binary ? find_rule(binary, address) : NULL;
    if (!rule || rule->kind == NO_TABLE)
        return follow_frame_pointer(state);
    if (rule->kind == NO_CALLER)
        return TT_UNWOUND_OUTERMOST;
    uint64_t *registers = state->registers, old_sp = registers[TT_REGISTER_SP],
             old_pc = registers[TT_REGISTER_PC];
    Dwarf_Frame *frame = rule->kind == BY_EXPRESSIONS ? find_frame(binary, address) : NULL;
    bool is_found =
        rule->kind == BY_OFFSETS ? apply_offsets(state, rule) : frame && apply_expressions(state, frame);
    free(frame);
    registers[TT_REGISTER_PC] = registers[rule->return_register] & CODE_ADDRESS_MASK;
    bool is_stuck = registers[TT_REGISTER_SP] == old_sp && registers[TT_REGISTER_PC] == old_pc;
    if (!is_found || is_stuck)
        return is_found ? TT_UNWOUND_LOST : TT_UNWOUND_CUT;
    return registers[TT_REGISTER_PC] ? TT_UNWOUND_CALLER : TT_UNWOUND_OUTERMOST;
}

#endif
