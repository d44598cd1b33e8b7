#include "runtime/configure.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/pages.h"
#include "base/peer.h"
#include "base/shield.h"
#include "base/warn.h"
#include "record/ring.h"
#include "record/selection.h"
#include "record/traced.h"
#include "runtime/control.h"
#include "runtime/destination.h"
#include "runtime/process.h"
#include "runtime/reminder.h"
#include "runtime/settings.h"

static int apply(enum tt_setting setting, union tt_setting_value *value) {
    bool shapes_pool =
        setting == TT_SETTING_LIVE || setting == TT_SETTING_MEMORY || setting == TT_SETTING_COUNTERS;
    if (shapes_pool && tt_process.pool)
        return tt_error(EBUSY, "recording has begun; set it before the first event");
    switch (setting) {
    case TT_SETTING_OUTPUT:
        memcpy(tt_process.output, value->path, strlen(value->path) + 1);
        tt_destination_remember();
        if (tt_process.pool)
            tt_reminder_leave();
        break;
    case TT_SETTING_LIVE:
        memcpy(tt_process.live, value->path, strlen(value->path) + 1);
        break;
    case TT_SETTING_RING:
        tt_ring_set_size((uint32_t)((value->number + TT_BLOCK_SIZE - 1) / TT_BLOCK_SIZE));
        __atomic_store_n(&tt_process.has_ring_size, true, __ATOMIC_RELAXED);
        break;
    case TT_SETTING_MEMORY:
        tt_process.memory = value->number;
        break;
    case TT_SETTING_KEEP:
        __atomic_store_n(&tt_process.keep, (uint32_t)value->number, __ATOMIC_RELAXED);
        TimeTraceDetail_thread_v1.keepAbove = 0;
        break;
    case TT_SETTING_KEEP_WINDOW:
        __atomic_store_n(&tt_process.keep_window_ns, value->number, __ATOMIC_RELAXED);
        break;
    case TT_SETTING_COUNTERS:
        /* An earlier plan is not freed: after a fork, readers of the parent's may still point to it. */
        tt_process.counters = value->plan;
        break;
    case TT_SETTING_FUNCTIONS:
        if (value->number && tt_traced_has_muted())
            return tt_error(EBUSY, "some functions are muted already; set it sooner");
        __atomic_store_n(&tt_process.records_all_functions, value->number != 0, __ATOMIC_RELAXED);
        break;
    case TT_SETTING_CLOCK:
        if (!tt_clock_choose((enum tt_clock_choice)value->number))
            return tt_error(EBUSY, "another clock has been read already; set it before the first event");
        break;
    case TT_SETTING_SITES:
        return tt_selection_post(tt_process.pool, value->patterns) ? 0 : tt_error_no_memory();
    default:
        break; /* `enabled` has no state but the control word */
    }
    return 0;
}

/* The others are about the program's own events and output. */
static bool shapes_history(enum tt_setting setting) {
    return setting == TT_SETTING_LIVE || setting == TT_SETTING_RING || setting == TT_SETTING_MEMORY ||
           setting == TT_SETTING_KEEP || setting == TT_SETTING_KEEP_WINDOW || setting == TT_SETTING_CLOCK;
}

void tt_configure_from_environment(void) {
    static union tt_setting_value value; /* too large for a small stack; the lock guards it */
    tt_process.memory = 256 << 20;
    tt_process.keep = 8;
    tt_process.keep_window_ns = UINT64_C(60000000000);
    for (enum tt_setting setting = 0; setting < TT_SETTING_COUNT; setting++) {
        const char *variable = tt_setting_variable(setting), *text = secure_getenv(variable);
        if (!text || !*text || (tt_is_companion && !shapes_history(setting)))
            continue;
        if (tt_setting_parse(setting, text, &value) || apply(setting, &value)) {
            tt_warn("ignoring %s=\"%.200s\": %s", variable, text, TimeTrace_errorMessage());
            continue;
        }
        if (setting == TT_SETTING_ENABLED && !value.number)
            tt_control_start_frozen();
        tt_process.from_environment |= 1u << setting;
    }
}

/* Outside the process's lock, since it may take the loader's. Another thread may be hearing an earlier list.
 */
static void put_patterns_in_force(void) {
    const int most_tries = 10000;
    tt_process_enter();
    struct tt_pool *pool = tt_process_pool();
    for (int tries = 0; pool && tries < most_tries && !tt_selection_has_answered(pool); tries++) {
        if (tries)
            sched_yield();
        tt_selection_hear(pool);
    }
    tt_process_leave();
}

static int set(enum tt_setting setting, const char *text, union tt_setting_value *value) {
    sigset_t signals;
    int status = tt_setting_parse(setting, text, value);
    bool has_plan = !status && setting == TT_SETTING_COUNTERS;
    bool applies = !status && !(tt_process.from_environment >> setting & 1);
    if (applies && tt_process_lock(&signals)) {
        status = apply(setting, value);
        tt_process_unlock(&signals);
    } else if (applies) {
        status = tt_error(EDEADLK, "the recorder is starting on this thread");
    }
    if (applies && setting == TT_SETTING_ENABLED)
        (value->number ? tt_control_resume : tt_control_freeze)();
    if (applies && setting == TT_SETTING_SITES)
        put_patterns_in_force();
    if (has_plan && (!applies || status))
        free(value->plan);
    return status;
}

int tt_configure_set(const char *name, const char *text) {
    TT_HOLD_CANCELLATION();
    int setting = tt_setting_find(name ? name : "(null)");
    if (setting < 0)
        return setting;
    text = text ? text : "";
    union tt_setting_value *value = tt_map_pages(sizeof *value);
    int status = value ? set(setting, text, value) : tt_error_no_memory();
    if (value)
        munmap(value, sizeof *value);
    return status ? tt_error(-status, "cannot set %s to \"%.200s\": %s", tt_setting_name(setting), text,
                             TimeTrace_errorMessage())
                  : 0;
}
