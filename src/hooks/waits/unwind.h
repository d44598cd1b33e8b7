/* The calling thread's stack, as return addresses. It needs no frame pointers, takes no lock, allocates
 * nothing, and reads no page of the stack without first asking the kernel whether it can. It stops at a
 * signal handler's frame and at code that has no unwind table. */
#ifndef TT_WAITS_UNWIND_H
#define TT_WAITS_UNWIND_H

#include "format/waits.h"

struct tt_callers {
    uint32_t count;
    uint64_t hash;                /* of the addresses and their modules */
    uintptr_t last_stack_pointer; /* in the last frame that was reached */
    uintptr_t addresses[TT_WAIT_MOST_FRAMES];
};

/* `first` is the return address of some function that is running on this thread. The frames inside it are
 * left out. `most` is at most TT_WAIT_MOST_FRAMES. */
void tt_unwind(struct tt_callers *callers, uintptr_t first, uint32_t most);

/* Just that one address. */
void tt_callers_set(struct tt_callers *callers, uintptr_t first);

static inline uint64_t tt_hash_more(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

#endif
