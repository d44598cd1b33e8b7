#include "runtime/process.h"

#include "base/assert.h"
#include "runtime/signals.h"

struct tt_process_state tt_process;
__thread uint32_t tt_process_depth;

/* Beside data that the loader touches anyway, which saves every start a page fault. */
static pthread_mutex_t lock __attribute__((section(".data"))) = PTHREAD_MUTEX_INITIALIZER;
static __thread bool holds_lock __attribute__((tls_model("initial-exec")));

bool tt_process_lock(sigset_t *signals) {
    if (holds_lock)
        return false;
    tt_signals_block(signals);
    holds_lock = true;
    pthread_mutex_lock(&lock);
    return true;
}

void tt_process_unlock(const sigset_t *signals) {
    TT_ASSERT(holds_lock);
    pthread_mutex_unlock(&lock);
    holds_lock = false;
    tt_signals_restore(signals);
}

void tt_process_forget_lock(void) {
    pthread_mutex_init(&lock, NULL);
}
