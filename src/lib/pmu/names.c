#include "pmu/names.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/parse.h"
#include "pmu/generic.h"
#include "pmu/nearest.h"
#include "pmu/presets.h"
#include "pmu/terms.h"
#include "pmu/unknown.h"
#include "pmu/vendor.h"

static bool is_generic_hardware(const struct tt_pmu_event *event) {
    return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
}

/* These happen inside the kernel, so with it left out they would open and read 0. */
static bool is_kernel_only(const struct tt_pmu_event *event) {
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
            event->config == PERF_COUNT_SW_CPU_MIGRATIONS || event->config == TT_PMU_CGROUP_SWITCHES);
}

/* Works out the event's PMU and flags. Its flags hold the privilege levels that were asked for, if any. */
static void classify(const struct tt_pmu_machine *machine, struct tt_pmu_event *event) {
    bool is_core = is_generic_hardware(event) || event->type == PERF_TYPE_RAW;
    for (int i = 0; i < machine->core_count; i++)
        is_core |= event->type == machine->cores[i].type;
    /* Most other PMUs refuse to leave out any level. */
    if (is_kernel_only(event) || !event->flags)
        event->flags = is_core || (event->type == PERF_TYPE_SOFTWARE && !is_kernel_only(event))
                           ? TT_PMU_USER
                           : TT_PMU_LEVELS;
    event->pmu = is_core ? PERF_TYPE_RAW : event->type;
    if (is_core)
        event->flags |= TT_PMU_CORE;
    if (is_core && machine->core_count > 1) {
        event->flags |= TT_PMU_HYBRID;
        event->pmu = is_generic_hardware(event) ? event->config >> 32 : event->type;
    }
    if (machine->family & TT_PMU_INTEL && event->type == PERF_TYPE_RAW &&
        (event->config == TT_PMU_SLOTS_CONFIG || (event->config & ~UINT64_C(0x700)) == 0x8000))
        event->flags |= TT_PMU_SLOTS;
}

/* On a hybrid CPU a generic event becomes one term for each kind of core. */
static void add_event(const struct tt_pmu_machine *machine, struct tt_pmu_counter *counter,
                      struct tt_pmu_event event, int weight) {
    bool is_spread = machine->core_count > 1 && is_generic_hardware(&event) && !(event.config >> 32);
    for (int i = 0; i < (is_spread ? machine->core_count : 1) && counter->term_count < TT_PMU_MAX_TERMS;
         i++) {
        struct tt_pmu_term *term = &counter->terms[counter->term_count++];
        *term = (struct tt_pmu_term){event, weight};
        if (is_spread)
            term->event.config |= (uint64_t)machine->cores[i].type << 32;
        classify(machine, &term->event);
    }
}

static int set_event(const struct tt_pmu_machine *machine, struct tt_pmu_counter *counter,
                     struct tt_pmu_event event) {
    counter->meaning = "";
    tt_pmu_generic_explain(&event, machine->family, counter);
    add_event(machine, counter, event, 1);
    return 0;
}

static int set_unavailable(struct tt_pmu_counter *counter, const char *problem) {
    counter->meaning = counter->meaning ? counter->meaning : "";
    counter->term_count = 0;
    counter->error = ENOENT;
    snprintf(counter->problem, sizeof counter->problem, "%s", problem);
    return 0;
}

static bool find_plain(const char *name, struct tt_pmu_event *event) {
    event->type = PERF_TYPE_RAW;
    return tt_pmu_generic_find(name, event) || tt_pmu_terms_parse_raw(name, &event->config);
}

/* A KVM guest reads the width as 0, though its events count. */
static int pipeline_width(const struct tt_pmu_machine *machine) {
    char text[32];
    uint64_t width;
    bool is_known =
        tt_pmu_machine_read(machine, machine->cores[0].name, "caps", "slots", text, sizeof text) > 0 &&
        tt_parse_u64(text, &width) && width > 0 && width < 256;
    return is_known ? (int)width : machine->family & (TT_PMU_NEOVERSE_V1 | TT_PMU_NEOVERSE_V2) ? 8 : 5;
}

static bool apply_formula(const struct tt_pmu_machine *machine, const char *formula, uint32_t levels,
                          struct tt_pmu_counter *counter) {
    char copy[TT_PMU_LABEL_SIZE], *rest = copy;
    snprintf(copy, sizeof copy, "%s", formula);
    while (rest) {
        char *name = strsep(&rest, " ");
        int weight = *name == '-' ? -1 : 1;
        name += weight < 0;
        for (char *star; (star = strchr(name, '*')); name = star + 1)
            weight *= *name == 'W' ? pipeline_width(machine) : (int)strtol(name, NULL, 10);
        struct tt_pmu_event event = {0};
        if (!find_plain(name, &event) && !tt_pmu_terms_find(machine, machine->cores[0].name, name, &event))
            return false;
        event.flags = levels;
        add_event(machine, counter, event, weight);
    }
    return true;
}

static int set_preset(const struct tt_pmu_machine *machine, const struct tt_pmu_preset *preset,
                      uint32_t levels, struct tt_pmu_counter *counter) {
    const char *formula = tt_pmu_preset_formula(preset, machine->family);
    counter->role = preset->role;
    counter->meaning = preset->meaning;
    if (formula && apply_formula(machine, formula, levels, counter))
        return 0;
    return set_unavailable(counter,
                           formula ? "unavailable, as the kernel does not offer its events on this machine"
                                   : "unavailable on this CPU, as none of its events is known to match; "
                                     "`perf list` shows the CPU's own names");
}

/* perf's modifiers. Precision is for sampling, and changes no count. */
static bool parse_levels(const char *modifiers, uint32_t *levels) {
    *levels = (strchr(modifiers, 'u') ? TT_PMU_USER : 0) | (strchr(modifiers, 'k') ? TT_PMU_KERNEL : 0) |
              (strchr(modifiers, 'h') ? TT_PMU_HYPERVISOR : 0);
    return !modifiers[strspn(modifiers, "ukhpP")];
}

static int fail_on_modifiers(const char *name) {
    return tt_error(EINVAL, "unknown modifier in \"%s\": use u (user), k (kernel) or h (hypervisor)", name);
}

static int set_terms(const struct tt_pmu_machine *machine, const char *name, struct tt_pmu_counter *counter) {
    char copy[TT_PMU_LABEL_SIZE], *rest = copy;
    snprintf(copy, sizeof copy, "%s", name);
    char *pmu = strsep(&rest, "/"), *terms = strsep(&rest, "/");
    struct tt_pmu_event event = {0};
    uint32_t levels;
    if (!rest)
        return tt_error(EINVAL, "\"%s\" lacks the / that ends its terms, as in cpu/event=0x2e,umask=0x41/",
                        name);
    if (!parse_levels(rest + (*rest == ':'), &levels))
        return fail_on_modifiers(name);
    int status = tt_pmu_terms_encode(machine, pmu, terms, &event, counter->label);
    if (status == -ENODEV)
        return set_unavailable(counter, "unavailable, as this machine does not have that PMU");
    event.flags = levels;
    return status ? status : set_event(machine, counter, event);
}

static int set_unknown(const struct tt_pmu_machine *machine, const char *name,
                       struct tt_pmu_counter *counter) {
    const char *problem = tt_pmu_unknown_explain(machine, name);
    return problem ? set_unavailable(counter, problem) : -EINVAL;
}

static int set_named(const struct tt_pmu_machine *machine, const char *name, struct tt_pmu_counter *counter) {
    char base[TT_PMU_LABEL_SIZE];
    size_t length = strcspn(name, ":");
    snprintf(base, sizeof base, "%.*s", (int)length, name);
    struct tt_pmu_event event = {0};
    uint32_t levels;
    bool has_levels = parse_levels(name + length + (name[length] == ':'), &levels);
    const struct tt_pmu_preset *preset = tt_pmu_preset_find(base, machine->family);
    bool is_known = preset || find_plain(base, &event) || tt_pmu_terms_find(machine, NULL, base, &event);
    event.flags = levels;
    if (is_known && has_levels)
        return preset ? set_preset(machine, preset, levels, counter) : set_event(machine, counter, event);
    if (tt_pmu_preset_is_code(name))
        return set_unavailable(
            counter, "unavailable, as a PAPI code means nothing outside PAPI; use the event's name");
    if (tt_pmu_vendor_find(name, &event))
        return set_event(machine, counter, event);
    return is_known ? fail_on_modifiers(name) : set_unknown(machine, name, counter);
}

int tt_pmu_name_encode(const struct tt_pmu_machine *machine, const char *name,
                       struct tt_pmu_counter *counter) {
    snprintf(counter->label, sizeof counter->label, "%s", name);
    int status = strchr(name, '/') ? set_terms(machine, name, counter) : set_named(machine, name, counter);
    if (status && access(name, R_OK) == 0)
        tt_error_describe("%s; to read the file of that name, write @%s", TimeTrace_errorMessage(), name);
    return status;
}

static const struct {
    const char *constant, *letter;
    uint32_t type;
} types[] = {
    {"PERF_TYPE_HARDWARE", "H", PERF_TYPE_HARDWARE},     {"PERF_TYPE_SOFTWARE", "S", PERF_TYPE_SOFTWARE},
    {"PERF_TYPE_HW_CACHE", "C", PERF_TYPE_HW_CACHE},     {"PERF_TYPE_RAW", "R", PERF_TYPE_RAW},
    {"PERF_TYPE_TRACEPOINT", "T", PERF_TYPE_TRACEPOINT},
};

static int parse_type(const char *text, uint32_t *type) {
    struct tt_pmu_nearest nearest = {.wanted = text};
    uint64_t number = UINT64_MAX;
    for (size_t i = 0; i < TT_COUNT(types); i++) {
        if (tt_parse_is_word(text, types[i].constant) || tt_parse_is_word(text, types[i].letter))
            number = types[i].type;
        tt_pmu_nearest_offer(&nearest, strlen(text) == 1 ? types[i].letter : types[i].constant);
    }
    if ((number == UINT64_MAX && !tt_parse_u64(text, &number)) || number > UINT32_MAX)
        return tt_pmu_nearest_fail(&nearest, "type");
    *type = (uint32_t)number;
    return 0;
}

int tt_pmu_name_encode_typed(const struct tt_pmu_machine *machine, const char *type, const char *value,
                             struct tt_pmu_counter *counter) {
    struct tt_pmu_event event = {0}, named = {0};
    int status = parse_type(type, &event.type);
    if (status)
        return status;
    if (tt_parse_u64(value, &event.config))
        return set_event(machine, counter, event);
    if (*value >= '0' && *value <= '9')
        return tt_error(
            EINVAL, "\"%s\" is not a whole number of up to 64 bits, in decimal or in hex after 0x", value);
    if (!tt_pmu_generic_find(value, &named)) {
        struct tt_pmu_nearest nearest = {.wanted = value};
        tt_pmu_generic_list(tt_pmu_nearest_offer, &nearest);
        return tt_pmu_nearest_fail(&nearest, "event");
    }
    for (size_t i = 0; i < TT_COUNT(types); i++)
        if (types[i].type == named.type && named.type != event.type)
            return tt_error(EINVAL, "the type of %s is %s, not %s", value, types[i].constant, type);
    return set_event(machine, counter, named);
}
