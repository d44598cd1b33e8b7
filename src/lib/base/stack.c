#include "base/stack.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/shield.h"
#include "base/signals.h"

enum { ENOUGH = 32 << 10, AMPLE = 256 << 10 };

static bool is_short(void) {
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size;
    if (syscall(SYS_gettid) == getpid() || pthread_getattr_np(pthread_self(), &attributes))
        return false;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest < ENOUGH;
}

struct errand {
    int (*function)(void);
    int result;
};

static void *run(void *context) {
    struct errand *errand = context;
    errand->result = errand->function();
    return NULL;
}

int tt_stack_call(int (*function)(void)) {
    TT_HOLD_CANCELLATION();
    if (!is_short())
        return function();
    struct errand errand = {function, -1};
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t signals;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, AMPLE);
    tt_signals_block(&signals); /* so that none of the program's handlers runs on that thread */
    int error = pthread_create(&thread, &attributes, run, &errand);
    tt_signals_restore(&signals);
    pthread_attr_destroy(&attributes);
    if (!error)
        pthread_join(thread, NULL);
    return errand.result;
}
