#include "runtime/exit.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/module.h"
#include "base/shield.h"
#include "base/warn.h"
#include "runtime/destination.h"
#include "runtime/dump.h"
#include "runtime/path.h"
#include "runtime/process.h"
#include "runtime/reminder.h"

enum { MOST_NAMES = 100000 };

/* Static, since any thread may call exit(), however small its stack. */
static char path[PATH_MAX], other_path[PATH_MAX];

static void move_aside(void) {
    struct stat unused;
    for (unsigned serial = 1;
         serial < MOST_NAMES && tt_path_expand(other_path, tt_process.output, false, serial); serial++) {
        if (lstat(other_path, &unused) == 0)
            continue;
        if (rename(path, other_path) == 0)
            tt_warn("another process wrote \"%s\" meanwhile, so its trace is now \"%s\"; put %%p in "
                    "TIMETRACE_OUTPUT",
                    path, other_path);
        return;
    }
}

/* Sets `path`, and returns whether to write there. */
static bool choose_path(bool has_recorded, unsigned serial) {
    if (!tt_destination_is_own_file(path))
        return *path && strcmp(path, "-") != 0;
    if (!tt_path_expand(path, tt_process.output, tt_process.is_forked, serial)) {
        tt_warn("cannot write the trace: its path is too long");
        return false;
    }
    enum tt_destination_state state = tt_destination_state(path);
    if (state == TT_DESTINATION_ANOTHERS && has_recorded)
        move_aside();
    if (state == TT_DESTINATION_OLD && !has_recorded)
        tt_warn("this process recorded nothing, so \"%s\" still holds an earlier trace", path);
    return has_recorded || state == TT_DESTINATION_VACANT;
}

static void write_file(bool has_recorded, unsigned serial) {
    sigset_t signals;
    if (!tt_process_lock(&signals))
        return;
    bool should_write = choose_path(has_recorded, serial);
    tt_process_unlock(&signals);
    if (should_write && (tt_path_is_binary(path) ? tt_dump_save : tt_dump_save_text)(path))
        tt_warn("%s", TimeTrace_errorMessage());
    if (tt_process_lock(&signals)) {
        tt_reminder_remove();
        tt_process_unlock(&signals);
    }
}

void tt_exit_write_output(void) {
    bool is_dash = strcmp(tt_process.output, "-") == 0;
    bool to_stdout = is_dash || __atomic_load_n(&tt_process.prints_at_exit, __ATOMIC_RELAXED);
    bool to_file = tt_process.output[0] && !is_dash;
    if (!to_stdout && !to_file)
        return;
    TT_HOLD_CANCELLATION();
    bool has_recorded = tt_process_pool() || __atomic_load_n(&tt_process.pool_failure, __ATOMIC_RELAXED);
    /* An empty trace is written once at most, by the first copy of the library in the first process. */
    if (!has_recorded && (tt_process.is_forked || getpid() != tt_process.pid))
        return;
    struct tt_module_copies copies = tt_module_find_copies();
    if (!has_recorded && (copies.recording || !copies.is_first))
        return;
    if (to_stdout && tt_dump_print(stdout))
        tt_warn("%s", TimeTrace_errorMessage());
    if (to_file)
        write_file(has_recorded, copies.recording_before);
}
