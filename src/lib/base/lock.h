/* A lock for a few instructions or one system call. Take it with signals blocked: then no handler can wait
 * for its own thread, or jump out with it. It is no pthread mutex, so that a zeroed one is free and a program
 * that wraps those can record there. */
#ifndef TT_BASE_LOCK_H
#define TT_BASE_LOCK_H

#include <stdint.h>

struct tt_lock {
    uint32_t state;
    int holders_cancellation; /* which is held meanwhile, in case it is asynchronous */
};

void tt_lock_take(struct tt_lock *lock);
void tt_lock_release(struct tt_lock *lock);

#endif
