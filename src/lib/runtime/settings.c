#include "runtime/settings.h"

#include <string.h>

#include "base/error.h"
#include "base/parse.h"
#include "format/patterns.h"
#include "pmu/builder.h"
#include "runtime/path.h"

static bool is_blank(const char *text) {
    return tt_parse_is_word(text, "");
}

static int parse_path(const char *text, union tt_setting_value *value) {
    return tt_path_prepare(value->path, text);
}

static int parse_live(const char *text, union tt_setting_value *value) {
    return strcmp(text, "-") == 0 ? tt_error(EINVAL, "it must be a file or a folder, such as /dev/shm/")
                                  : parse_path(text, value);
}

static int parse_size(const char *text, union tt_setting_value *value) {
    if (tt_parse_size(text, &value->number) && value->number >= 2 * TT_BLOCK_SIZE &&
        value->number <= UINT64_C(64) << 30)
        return 0;
    return tt_error(EINVAL, "it must be a size from 8K to 64G, such as 4M");
}

static int parse_keep(const char *text, union tt_setting_value *value) {
    if (tt_parse_u64(text, &value->number) && value->number <= TT_MAX_KEEP)
        return 0;
    return tt_error(EINVAL, "it must be a number from 0 to %d", TT_MAX_KEEP);
}

static int parse_window(const char *text, union tt_setting_value *value) {
    const double millisecond = 1e6, year = 365 * 86400e9;
    double nanoseconds;
    if (!tt_parse_duration(text, &nanoseconds) || nanoseconds > year ||
        (nanoseconds && nanoseconds < millisecond))
        return tt_error(EINVAL, "it must be a time from 1ms to 365d, such as 60s or 1h; or 0 for no windows");
    value->number = (uint64_t)nanoseconds;
    return 0;
}

static int parse_counters(const char *text, union tt_setting_value *value) {
    value->plan = NULL;
    return is_blank(text) || tt_parse_is_word(text, "none") ? 0 : tt_pmu_plan_create(&value->plan, text);
}

static int parse_functions(const char *text, union tt_setting_value *value) {
    value->number = tt_parse_is_word(text, "all");
    return value->number || tt_parse_is_word(text, "auto") ? 0 : tt_error(EINVAL, "it must be auto or all");
}

static int parse_clock(const char *text, union tt_setting_value *value) {
    enum tt_clock_choice choice;
    if (!tt_clock_parse_choice(text, &choice))
        return tt_error(EINVAL, "it must be auto, cycles or monotonic");
    value->number = choice;
    return 0;
}

static int parse_enabled(const char *text, union tt_setting_value *value) {
    bool on;
    if (!tt_parse_switch(text, &on))
        return tt_error(EINVAL, "it must be 1 or 0");
    value->number = on;
    return 0;
}

static int parse_sites(const char *text, union tt_setting_value *value) {
    const char *problem = tt_patterns_check(text);
    value->patterns = text;
    return problem ? tt_error(EINVAL, "%s", problem) : 0;
}

static const struct {
    const char *name, *variable;
    int (*parse)(const char *text, union tt_setting_value *value);
} settings[TT_SETTING_COUNT] = {
    [TT_SETTING_OUTPUT] = {"output", "TIMETRACE_OUTPUT", parse_path},
    [TT_SETTING_LIVE] = {"live", "TIMETRACE_LIVE", parse_live},
    [TT_SETTING_RING] = {"ring", "TIMETRACE_RING", parse_size},
    [TT_SETTING_MEMORY] = {"memory", "TIMETRACE_MEMORY", parse_size},
    [TT_SETTING_KEEP] = {"keep", "TIMETRACE_KEEP", parse_keep},
    [TT_SETTING_KEEP_WINDOW] = {"keep_window", "TIMETRACE_KEEP_WINDOW", parse_window},
    [TT_SETTING_COUNTERS] = {"counters", "TIMETRACE_COUNTERS", parse_counters},
    [TT_SETTING_FUNCTIONS] = {"functions", "TIMETRACE_FUNCTIONS", parse_functions},
    [TT_SETTING_CLOCK] = {"clock", "TIMETRACE_CLOCK", parse_clock},
    [TT_SETTING_ENABLED] = {"enabled", "TIMETRACE_ENABLED", parse_enabled},
    [TT_SETTING_SITES] = {"sites", "TIMETRACE_SITES", parse_sites},
};

const char *tt_setting_name(enum tt_setting setting) {
    return settings[setting].name;
}

const char *tt_setting_variable(enum tt_setting setting) {
    return settings[setting].variable;
}

int tt_setting_find(const char *name) {
    for (int i = 0; i < TT_SETTING_COUNT; i++)
        if (tt_parse_is_word(name, settings[i].name) || tt_parse_is_word(name, settings[i].variable))
            return i;
    return tt_error(EINVAL,
                    "there is no setting \"%.100s\": use output, live, ring, memory, keep, keep_window, "
                    "counters, functions, sites, clock or enabled",
                    name);
}

int tt_setting_parse(enum tt_setting setting, const char *text, union tt_setting_value *value) {
    return settings[setting].parse(text, value);
}
