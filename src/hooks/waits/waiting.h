/* One call that may wait, from just before it to just after. Meanwhile the thread's post says what it is in,
 * for the sake of a wait that never ends. Nothing is held across the call, so it may be cancelled or jumped
 * out of. */
#ifndef TT_WAITS_WAITING_H
#define TT_WAITS_WAITING_H

#include "waits/calls.h"

enum tt_waiting_option {
    /* The call will almost surely block. Its stack is taken first, when the time is lost anyway and no lock
     * has been gained. */
    TT_WAITING_BLOCKS = 1,
    TT_WAITING_HAS_FD = 2,
    TT_WAITING_IDLE = 4,   /* the poll of an event loop */
    TT_WAITING_SLEEPS = 8, /* a poll of nothing */
};

struct tt_waiting {
    /* The caller's. */
    enum tt_wrapped call;
    unsigned options;
    uintptr_t caller;
    const void *object; /* a lock, a condition or a semaphore; or NULL */
    int fd;
    uint32_t other; /* the holder at the start, or the thread that is joined; or 0 */

    uint64_t from;     /* 0 if the call is not being timed */
    uint64_t identity; /* the object, as a record has it */
    uint64_t pool_id;  /* 0 if it cannot be recorded */
    uint32_t site;
};

/* In a wrapper itself, so that the return address is the program's. */
#define TT_WAITING(name, ...) \
    { .call = TT_WRAPPED_##name, .caller = (uintptr_t)__builtin_return_address(0), __VA_ARGS__ }

/* Both keep errno. `was_woken` is false if the call timed out or failed. */
void tt_waiting_begin(struct tt_waiting *waiting);
void tt_waiting_end(struct tt_waiting *waiting, bool was_woken);

/* Defines a wrapper that only times its call. What follows the arguments sets up its tt_waiting. */
#define TT_WRAP(type, name, parameters, arguments, ...)            \
    TT_EXPORTED type name parameters {                             \
        struct tt_waiting waiting = TT_WAITING(name, __VA_ARGS__); \
        tt_waiting_begin(&waiting);                                \
        type result = TT_NEXT(name) arguments;                     \
        tt_waiting_end(&waiting, !result);                         \
        return result;                                             \
    }

#endif
