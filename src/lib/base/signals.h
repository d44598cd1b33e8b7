/* Blocking signals around the few steps that must not be re-entered. */
#ifndef TT_BASE_SIGNALS_H
#define TT_BASE_SIGNALS_H

#include <pthread.h>
#include <signal.h>

static inline void tt_signals_block(sigset_t *before) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, before);
}

static inline void tt_signals_restore(const sigset_t *before) {
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

#endif
