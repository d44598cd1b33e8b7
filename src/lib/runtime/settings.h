/* The TIMETRACE_ variables and TimeTrace_set(). */
#ifndef TT_RUNTIME_SETTINGS_H
#define TT_RUNTIME_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "clock/clock.h"
#include "pmu/plan.h"

enum tt_setting {
    TT_SETTING_OUTPUT,
    TT_SETTING_LIVE,
    TT_SETTING_RING,
    TT_SETTING_MEMORY,
    TT_SETTING_KEEP,
    TT_SETTING_KEEP_WINDOW,
    TT_SETTING_COUNTERS,
    TT_SETTING_FUNCTIONS,
    TT_SETTING_CLOCK,
    TT_SETTING_ENABLED,
    TT_SETTING_SITES,
    TT_SETTING_COUNT,
};

union tt_setting_value {
    uint64_t number;
    char path[PATH_MAX];      /* from tt_path_prepare(); "" for none */
    const char *patterns;     /* the caller's text */
    struct tt_pmu_plan *plan; /* the caller's to free; NULL for none */
};

const char *tt_setting_name(enum tt_setting setting);
const char *tt_setting_variable(enum tt_setting setting);

/* Both return -EINVAL or the like with the message set. The message of the second has the cause alone. */
int tt_setting_find(const char *name);
int tt_setting_parse(enum tt_setting setting, const char *text, union tt_setting_value *value);

#endif
