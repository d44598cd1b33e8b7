#include "base/shield.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/peer.h"

static const int write_signals[] = {SIGPIPE, SIGXFSZ};
enum { SIGNAL_COUNT = sizeof write_signals / sizeof *write_signals, ALL_SIGNALS = (1 << SIGNAL_COUNT) - 1 };

int tt_cancellation_hold(void) {
    int earlier_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_state);
    tt_peer_look_away();
    return earlier_state;
}

void tt_cancellation_release(const int *earlier_state) {
    tt_peer_look_back();
    pthread_setcancelstate(*earlier_state, NULL);
}

static sigset_t set_of(unsigned bits) {
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < SIGNAL_COUNT; i++)
        if (bits >> i & 1)
            sigaddset(&set, write_signals[i]);
    return set;
}

static unsigned bits_of(const sigset_t *set) {
    unsigned bits = 0;
    for (int i = 0; i < SIGNAL_COUNT; i++)
        bits |= (unsigned)(sigismember(set, write_signals[i]) == 1) << i;
    return bits;
}

static unsigned pending_signals(void) {
    sigset_t pending;
    return sigpending(&pending) ? 0 : bits_of(&pending);
}

struct tt_shield tt_shield_raise(void) {
    struct tt_shield shield = {.cancellation = tt_cancellation_hold()};
    sigset_t signals = set_of(ALL_SIGNALS), earlier;
    pthread_sigmask(SIG_BLOCK, &signals, &earlier);
    shield.was_blocked = bits_of(&earlier);
    shield.was_pending = shield.was_blocked ? pending_signals() : 0;
    return shield;
}

/* The kernel names the writer itself as the sender. A signal from another process was meant for the host. */
static void discard_own(unsigned bit) {
    sigset_t signals = set_of(bit);
    siginfo_t info;
    int number = sigtimedwait(&signals, &info, &(struct timespec){0});
    if (number > 0 && info.si_pid && info.si_pid != getpid())
        kill(getpid(), number);
}

void tt_shield_lower(const struct tt_shield *shield) {
    int saved_errno = errno;
    for (unsigned raised = pending_signals() & ~shield->was_pending; raised; raised &= raised - 1)
        discard_own(raised & -raised);
    sigset_t signals = set_of(ALL_SIGNALS & ~shield->was_blocked);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    errno = saved_errno;
    tt_cancellation_release(&shield->cancellation);
}

/* <fenv.h> would need libm. Linux enables no traps on aarch64 unless asked, and few CPUs there have them. */
unsigned long tt_floats_save(void) {
    unsigned long saved = 0;
#if defined(__x86_64__)
    const unsigned all_traps_masked = 0x1f80;
    saved = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr((unsigned)saved | all_traps_masked);
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpsr" : "=r"(saved));
#endif
    return saved;
}

void tt_floats_restore(const unsigned long *saved) {
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr((unsigned)*saved);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpsr, %0" : : "r"(*saved));
#else
    (void)saved;
#endif
}
