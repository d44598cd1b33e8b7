#include "runtime/pool_setup.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/module.h"
#include "base/peer.h"
#include "base/shield.h"
#include "base/warn.h"
#include "clock/clock.h"
#include "record/frequent.h"
#include "record/heritage.h"
#include "record/selection.h"
#include "record/sites.h"
#include "runtime/control.h"
#include "runtime/machine_info.h"
#include "runtime/path.h"
#include "runtime/process.h"
#include "runtime/reminder.h"

enum { MOST_NAMES = 100000, LIVE_CALIBRATION_NS = 1000000 };

/* Static, to spare a signal handler's stack; the lock guards them. */
static char live_pattern[PATH_MAX + 16], live_path[PATH_MAX], sentence[TT_PMU_SENTENCE_SIZE];

__attribute__((format(printf, 2, 3))) static void add_note(struct tt_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    tt_catalog_add_text(pool, TT_RECORD_NOTE, TT_NOTE_INFO, sentence);
}

static bool is_in_memory(int fd) {
    const unsigned tmpfs = 0x01021994, ramfs = 0x858458f6;
    struct statfs system;
    return fstatfs(fd, &system) || (unsigned)system.f_type == tmpfs || (unsigned)system.f_type == ramfs;
}

/* Returns a descriptor or -errno. In a folder the name is ours to choose, so a clash is no news. */
static int create_live_file(bool *is_renamed) {
    struct stat status;
    bool is_folder = tt_path_expand(live_path, tt_process.live, false, 0) &&
                     (live_path[strlen(live_path) - 1] == '/' ||
                      (stat(live_path, &status) == 0 && S_ISDIR(status.st_mode)));
    stpcpy(stpcpy(live_pattern, tt_process.live), is_folder ? "/%p.ttrace" : "");
    for (unsigned serial = 0; serial < MOST_NAMES; serial++) {
        if (!tt_path_expand(live_path, live_pattern, tt_process.is_forked, serial))
            return -ENAMETOOLONG;
        int fd = open(live_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0 && errno == EEXIST)
            continue;
        *is_renamed = serial && !is_folder;
        return fd < 0 ? -errno : fd;
    }
    return -EEXIST;
}

static int create_live_pool(struct tt_pool **pool, uint64_t memory) {
    bool is_renamed = false;
    int fd = create_live_file(&is_renamed);
    if (fd < 0)
        return fd;
    int status = tt_pool_create(pool, fd, memory);
    bool is_on_disk = !is_in_memory(fd);
    close(fd); /* before any warning: it is number 2 if the program has closed stderr */
    /* A file with room for no event would leave the process with no trace at all. */
    uint32_t first = 0;
    if (!status &&
        (!tt_catalog_add_anchor(*pool, tt_clock_first_anchor()) || !tt_pool_take(*pool, 1, true, &first))) {
        tt_pool_destroy(*pool);
        status = -ENOSPC;
    }
    if (status) {
        /* The hooks cannot warn. An unfinished file tells `run` that waits are missing. */
        if (!tt_is_companion)
            unlink(live_path);
        return status;
    }
    tt_pool_put(*pool, &(*pool)->unused, first);
    if (is_renamed)
        tt_warn("the live file's name is taken; using \"%s\"", live_path);
    if (is_on_disk && !tt_process.is_forked)
        tt_warn("\"%s\" is on a disk, where writeback slows events down; put it on tmpfs, such as /dev/shm",
                live_path);
    return 0;
}

static void describe_process(struct tt_pool *pool, struct tt_anchor now) {
    struct tt_process_info *info = pool->info;
    info->pid = (uint32_t)tt_process.pid;
    if (tt_is_companion)
        tt_pool_flag(pool, TT_PROCESS_HAS_WAITS | TT_PROCESS_WAITS_ONLY);
    tt_machine_info_fill(info);
    /* The main thread's name is the process's, and it need not open a file for that. */
    bool has_name = tt_process_caller().tid == tt_process.pid && prctl(PR_GET_NAME, info->name) == 0;
    if (!has_name && tt_file_read_text("/proc/self/comm", info->name, sizeof info->name) <= 0)
        strncpy(info->name, program_invocation_short_name, sizeof info->name - 1);
    tt_catalog_add_anchor(pool, now);
    if (tt_clock_fallback_reason()) {
        tt_pool_flag(pool, TT_PROCESS_FALLBACK_CLOCK);
        add_note(pool, "times come from the fallback clock, CLOCK_MONOTONIC_RAW, because %s",
                 tt_clock_fallback_reason());
    }
}

static void describe_counters(struct tt_pool *pool, const struct tt_pmu_plan *plan) {
    for (int i = 0; i < plan->count; i++) {
        const struct tt_pmu_counter *counter = &plan->counters[i];
        uint32_t role = counter->role == TT_PMU_ROLE_CYCLES         ? TT_ROLE_CYCLES
                        : counter->role == TT_PMU_ROLE_INSTRUCTIONS ? TT_ROLE_INSTRUCTIONS
                                                                    : TT_ROLE_OTHER;
        tt_catalog_add_text(pool, TT_RECORD_COUNTER, i | role << 16, counter->label);
    }
    for (uint32_t left = UINT32_MAX; tt_pmu_plan_next_problem(plan, &left, sentence);) {
        tt_catalog_add_text(pool, TT_RECORD_NOTE, TT_NOTE_INFO, sentence);
        if (!tt_process.is_forked)
            tt_warn("%s", sentence);
    }
}

static int build_pool(struct tt_pool **result) {
    struct tt_pool *pool = NULL;
    int live_status = tt_process.live[0] ? create_live_pool(&pool, tt_process.memory) : 0;
    if (live_status && tt_is_companion)
        return live_status;
    if (live_status)
        tt_warn("cannot keep the trace in \"%s\": %s; it is in memory only, and a crash will lose it",
                live_path, tt_error_text(-live_status));
    if (!pool || live_status) {
        int status = tt_pool_create(&pool, -1, tt_process.memory);
        if (status)
            return status;
        tt_catalog_add_anchor(pool, tt_clock_first_anchor());
    }
    if (live_status)
        add_note(pool, "there is no live file: %s", tt_error_text(-live_status));
    /* Whoever reads a dead process's file has only these two anchors to go by. */
    describe_process(pool, tt_clock_anchor_at_age(pool->is_file ? LIVE_CALIBRATION_NS : 0));
    if (tt_process.counters)
        describe_counters(pool, tt_process.counters);
    if (!tt_heritage_start(pool, tt_site_limit())) {
        tt_pool_destroy(pool);
        return -ENOMEM;
    }
    tt_loaded_inherit(pool);
    tt_traced_inherit(pool);
    tt_frequent_forget_lock();
    tt_sites_warm_up();
    tt_selection_start(pool);
    tt_pool_publish(pool);
    *result = pool;
    return 0;
}

static void create_pool(void) {
    TT_SHIELD_FLOATS();
    struct tt_pool *pool;
    /* A fork without handlers, before the parent's first event, shows only in the pid. */
    pid_t pid = tt_process_id();
    tt_process.is_forked |= pid != tt_process.pid;
    tt_process.pid = pid;
    if (tt_process.is_forked)
        tt_clock_after_fork();
    int status = build_pool(&pool);
    if (status) {
        __atomic_store_n(&tt_process.pool_failure, status, __ATOMIC_RELAXED);
        tt_warn("cannot record: %s; raise `ulimit -v`", tt_error_text(-status));
        return;
    }
    /* A larger page would take its neighbours along. */
    if (pool->is_file && getpagesize() == sizeof tt_process_gate_page)
        tt_range_wipe_on_fork(&tt_process_gate_page, sizeof tt_process_gate_page);
    tt_module_set_recording(!tt_is_companion);
    __atomic_store_n(&tt_process.pool, pool, __ATOMIC_SEQ_CST);
    /* After the store, so that a reset is seen either here or by TimeTrace_reset(). */
    tt_control_publish(pool);
    __atomic_fetch_add(&pool->info->dropped, __atomic_exchange_n(&tt_process.unstored, 0, __ATOMIC_RELAXED),
                       __ATOMIC_RELAXED);
    if (tt_process.output[0])
        tt_reminder_leave();
}

struct tt_pool *tt_pool_setup(void) {
    struct tt_pool *pool = tt_process_pool();
    if (pool || __atomic_load_n(&tt_process.pool_failure, __ATOMIC_RELAXED))
        return pool;
    TT_HOLD_CANCELLATION();
    sigset_t signals;
    if (tt_process_lock(&signals)) {
        if (!tt_process.pool && !tt_process.pool_failure)
            create_pool();
        tt_process_unlock(&signals);
    }
    return tt_process_pool();
}
