#include "runtime/configure.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/warn.h"
#include "record/ring.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/settings.h"

static int apply(enum tt_setting setting, union tt_setting_value *value) {
    bool shapes_pool =
        setting == TT_SETTING_LIVE || setting == TT_SETTING_MEMORY || setting == TT_SETTING_COUNTERS;
    if (shapes_pool && tt_process.pool)
        return tt_error(EBUSY, "recording has begun; set it before the first event");
    switch (setting) {
    case TT_SETTING_OUTPUT:
    case TT_SETTING_LIVE:
        memcpy(setting == TT_SETTING_LIVE ? tt_process.live : tt_process.output, value->path,
               strlen(value->path) + 1);
        break;
    case TT_SETTING_RING:
        tt_ring_set_size((uint32_t)((value->number + TT_BLOCK_SIZE - 1) / TT_BLOCK_SIZE));
        break;
    case TT_SETTING_MEMORY:
        tt_process.memory = value->number;
        break;
    case TT_SETTING_KEEP:
        __atomic_store_n(&tt_process.keep, (uint32_t)value->number, __ATOMIC_RELAXED);
        TimeTraceDetail_thread_v1.keepAbove = 0;
        break;
    case TT_SETTING_COUNTERS:
        /* An earlier plan is not freed: after a fork, readers of the parent's may still point to it. */
        tt_process.counters = value->plan;
        break;
    case TT_SETTING_CLOCK:
        if (!tt_clock_choose((enum tt_clock_choice)value->number))
            return tt_error(EBUSY, "another clock has been read already; set it before the first event");
        break;
    default:
        break; /* `enabled` has no state but the control word */
    }
    return 0;
}

void tt_configure_from_environment(void) {
    tt_process.memory = 256 << 20;
    tt_process.keep = 8;
    for (enum tt_setting setting = 0; setting < TT_SETTING_COUNT; setting++) {
        const char *variable = tt_setting_variable(setting), *text = secure_getenv(variable);
        union tt_setting_value value;
        if (!text || !*text)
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

int tt_configure_set(const char *name, const char *text) {
    int setting = tt_setting_find(name ? name : "(null)");
    if (setting < 0)
        return setting;
    text = text ? text : "";
    union tt_setting_value value;
    sigset_t signals;
    int status = tt_setting_parse(setting, text, &value);
    bool has_plan = !status && setting == TT_SETTING_COUNTERS,
         applies = !status && !(tt_process.from_environment >> setting & 1);
    if (applies && tt_process_lock(&signals)) {
        status = apply(setting, &value);
        tt_process_unlock(&signals);
    } else if (applies) {
        status = tt_error(EDEADLK, "the recorder is starting on this thread");
    }
    if (applies && setting == TT_SETTING_ENABLED)
        (value.number ? tt_control_resume : tt_control_freeze)();
    if (has_plan && (!applies || status))
        free(value.plan);
    return status ? tt_error(-status, "cannot set %s to \"%.200s\": %s", tt_setting_name(setting), text,
                             TimeTrace_errorMessage())
                  : 0;
}
