/* Unwinding, a frame at a time, from a thread's registers and a copy of the top of its stack. A binary's
 * unwind tables are interpreted once for each address, so that a frame then costs a few loads. */
#ifndef TT_SYMBOLS_UNWIND_H
#define TT_SYMBOLS_UNWIND_H

#include "symbols/binary.h"

/* DWARF's numbers. */
#if defined(__aarch64__)
enum { TT_REGISTER_FP = 29, TT_REGISTER_SP = 31, TT_REGISTER_PC = 32, TT_REGISTERS };
#else
enum { TT_REGISTER_FP = 6, TT_REGISTER_SP = 7, TT_REGISTER_PC = 16, TT_REGISTERS };
#endif

struct tt_unwinding {
    uint64_t registers[TT_REGISTERS];
    bool is_in_call; /* the program counter is a return address */
    const char *copy;
    uint64_t copy_address, copy_size;
};

/* An address within the instruction that the frame is at. */
static inline uint64_t tt_unwinding_address(const struct tt_unwinding *state) {
    return state->registers[TT_REGISTER_PC] - state->is_in_call;
}

enum tt_unwound {
    TT_UNWOUND_CALLER,
    TT_UNWOUND_GUESS, /* no table covers the code, so this caller is by the frame pointer, and may be none */
    TT_UNWOUND_OUTERMOST, /* there is no caller */
    TT_UNWOUND_CUT,       /* the caller is beyond the copy */
    TT_UNWOUND_LOST,      /* the caller cannot be found */
};

/* Goes to the caller. `address` is tt_unwinding_address() as the binary has it; `binary` may be NULL. */
enum tt_unwound tt_unwind_step(struct tt_unwinding *state, struct tt_binary *binary, uint64_t address);

#endif
