/* Reads from a module's .eh_frame how to get from a frame to its caller's. It follows only what compilers
 * emit for ordinary functions: a frame that is found from the stack pointer or the frame pointer, with the
 * return address saved in it. The tables are those that C++ exceptions rely on, and are trusted as much. */
#ifndef TT_WAITS_FRAME_RULES_H
#define TT_WAITS_FRAME_RULES_H

#include <stdint.h>

enum tt_frame_base { TT_BASE_NONE, TT_BASE_STACK_POINTER, TT_BASE_FRAME_POINTER };

/* The caller's stack pointer is `base` plus `size`. The other two are in words from there. */
struct tt_frame_rule {
    uint32_t size : 30, base : 2;
    int16_t return_address;
    int16_t frame_pointer; /* 0 if the caller's is still in its register */
};

/* `index` is the .eh_frame_hdr of the module that holds `pc`. The base is TT_BASE_NONE in the outermost
 * frame, and in any that cannot be followed. */
struct tt_frame_rule tt_frame_rule_at(const uint8_t *index, uintptr_t pc);

#endif
