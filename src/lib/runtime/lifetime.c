#include "runtime/lifetime.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "runtime/configure.h"
#include "runtime/control.h"
#include "runtime/destination.h"
#include "runtime/dump.h"
#include "runtime/exit.h"
#include "runtime/fork.h"
#include "runtime/hook_entries.h"
#include "runtime/late_names.h"
#include "runtime/process.h"
#include "runtime/thread.h"
#include "timetrace.h"
#include "timetrace/plain.h"
#include "write/plain.h"

#ifndef TT_STATIC_TLS
/* One public function from each other file of the runtime, so that a static link takes those too. A shared
 * object that held only some would lend a program those, and leave the rest to another copy, with another
 * pool. */
__attribute__((used)) static void (*const whole_runtime[])(void) = {
    (void (*)(void))TimeTraceDetail_record0_v2,
    (void (*)(void))TimeTraceDetail_record_v1,
    (void (*)(void))TimeTraceDetail_beginRequest_v2,
    (void (*)(void))TimeTraceDetail_keep_v1,
    (void (*)(void))TimeTraceDetail_attachHooks_v2,
    (void (*)(void))TimeTracePlain_record,
    (void (*)(void))TimeTrace_nameThread};
#endif

/* Beside data that the loader touches anyway, which saves every start a page fault. */
static bool started __attribute__((section(".data")));

__attribute__((constructor(102))) void tt_lifetime_start(void) {
    sigset_t signals;
    if (__atomic_load_n(&started, __ATOMIC_ACQUIRE) || !tt_process_lock(&signals))
        return;
    if (!started) {
        int saved_errno = errno;
        tt_process.pid = getpid();
        tt_threads_start();
        tt_fork_watch();
        tt_configure_from_environment();
        errno = saved_errno;
        __atomic_store_n(&started, true, __ATOMIC_RELEASE);
    }
    tt_process_unlock(&signals);
}

static void leave_any_parent(void) {
    tt_process_enter();
    tt_fork_check();
    tt_process_leave();
}

/* A destructor rather than atexit(), so that events from exit handlers and other destructors are in. */
__attribute__((destructor(102))) static void finish(void) {
    leave_any_parent();
    tt_exit_write_output();
    tt_process_enter();
    struct tt_pool *pool = tt_process_pool();
    if (pool && pool->is_file)
        tt_late_names_store(pool);
    tt_process_leave();
}

int TimeTrace_set(const char *name, const char *text) {
    tt_lifetime_start();
    leave_any_parent();
    return tt_configure_set(name, text);
}

void TimeTrace_freeze(void) {
    tt_control_freeze();
}

void TimeTrace_resume(void) {
    tt_lifetime_start(); /* or enabled=0 could be read later, and undo this */
    tt_control_resume();
}

void TimeTrace_reset(void) {
    leave_any_parent();
    tt_control_reset();
}

/* A cancellation has waited while the call held things. Acting on it here lets a loop of such calls end. */
static int cancellation_point(int status) {
    pthread_testcancel();
    return status;
}

int TimeTrace_printTo(FILE *stream) {
    leave_any_parent();
    return cancellation_point(tt_dump_print(stream));
}

int TimeTrace_print(void) {
    return TimeTrace_printTo(stdout);
}

int TimeTraceDetail_printPlain_v1(FILE *stream, double ticks_per_second, int keeps_old) {
    leave_any_parent();
    return tt_dump_print_plain(stream, ticks_per_second, keeps_old);
}

void TimeTrace_printAtExit(void) {
    __atomic_store_n(&tt_process.prints_at_exit, true, __ATOMIC_RELAXED);
}

int TimeTrace_save(const char *path) {
    leave_any_parent();
    int status = tt_dump_save(path);
    if (!status)
        tt_destination_saved(path);
    return cancellation_point(status);
}
