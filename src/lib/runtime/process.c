#include "runtime/process.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/assert.h"
#include "base/peer.h"
#include "base/signals.h"

struct tt_process_state tt_process;
struct tt_gate_page tt_process_gate_page;
__thread uint32_t tt_process_depth;

/* Beside data that the loader touches anyway, which saves every start a page fault. */
static pthread_mutex_t lock __attribute__((section(".data"))) = PTHREAD_MUTEX_INITIALIZER;
static __thread bool holds_lock;

bool tt_process_lock(sigset_t *signals) {
    if (holds_lock)
        return false;
    tt_signals_block(signals);
    holds_lock = true;
    tt_peer_lock_unseen(&lock);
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

/* The C library renews this in fork() and _Fork(), but not in vfork() or a bare clone. The kernel numbers a
 * thread's CPU clock with the complement of its id, above three bits of type. */
static pid_t tid_known_to_libc(void) {
    clockid_t clock;
    return pthread_getcpuclockid(pthread_self(), &clock) ? 0 : ~(clock >> 3);
}

/* Where kcmp() is not allowed, vfork() is the likelier. */
static bool shares_memory_with_parent(void) {
    const int compare_memory = 1; /* KCMP_VM */
    return syscall(SYS_kcmp, getpid(), getppid(), compare_memory, 0L, 0L) <= 0;
}

struct tt_caller tt_process_caller(void) {
    pid_t tid = (pid_t)syscall(SYS_gettid), known = tid_known_to_libc();
    bool is_vfork_child = known && known != tid && getpid() != tt_process.pid && shares_memory_with_parent();
    return (struct tt_caller){is_vfork_child ? known : tid, is_vfork_child};
}

pid_t tt_process_id(void) {
    return tt_process_caller().is_vfork_child ? getppid() : getpid();
}
