#include "pmu/terms.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/parse.h"
#include "pmu/generic.h"
#include "pmu/nearest.h"

enum { TEXT_SIZE = 256 };

/* Every PMU has the first three. The rest let x86 terms be encoded on a machine that shows no PMU. */
static const struct {
    const char *term, *format, *zen_format;
} usual_formats[] = {
    {"config", "config:0-63", NULL},
    {"config1", "config1:0-63", NULL},
    {"config2", "config2:0-63", NULL},
    {"event", "config:0-7", "config:0-7,32-35"},
    {"umask", "config:8-15", NULL},
    {"edge", "config:18", NULL},
    {"pc", "config:19", NULL},
    {"any", "config:21", NULL},
    {"inv", "config:23", NULL},
    {"cmask", "config:24-31", NULL},
    {"offcore_rsp", "config1:0-63", NULL},
    {"ldlat", "config1:0-15", NULL},
    {"frontend", "config1:0-23", NULL},
};
enum { FORMATS_OF_EVERY_PMU = 3 };

struct encoder {
    const struct tt_pmu_machine *machine;
    const char *pmu;
    size_t usual_format_count;
    struct tt_pmu_event *event;
    char *label; /* NULL inside the terms of a named event */
};

bool tt_pmu_terms_parse_raw(const char *text, uint64_t *config) {
    char number[TEXT_SIZE];
    if (*text != 'r' && *text != 'R')
        return false;
    bool has_prefix = text[1] == '0' && (text[2] == 'x' || text[2] == 'X');
    snprintf(number, sizeof number, "0x%s", text + (has_prefix ? 3 : 1));
    return tt_parse_u64(number, config);
}

static bool find_format(const struct encoder *encoder, const char *term, char format[TEXT_SIZE]) {
    if (tt_pmu_machine_read(encoder->machine, encoder->pmu, "format", term, format, TEXT_SIZE) > 0)
        return true;
    for (size_t i = 0; i < encoder->usual_format_count; i++) {
        if (strcmp(term, usual_formats[i].term) != 0)
            continue;
        bool is_zen = encoder->machine->family & TT_PMU_ZEN && usual_formats[i].zen_format;
        snprintf(format, TEXT_SIZE, "%s", is_zen ? usual_formats[i].zen_format : usual_formats[i].format);
        return true;
    }
    return false;
}

/* Spreads the value over the bits of a format such as "config:0-7,32-35". */
static int deposit(struct tt_pmu_event *event, const char *term, char *format, uint64_t value) {
    uint64_t *config = strncmp(format, "config:", 7) == 0    ? &event->config
                       : strncmp(format, "config1:", 8) == 0 ? &event->config1
                       : strncmp(format, "config2:", 8) == 0 ? &event->config2
                                                             : NULL;
    if (!config)
        return tt_error(EINVAL, "the term \"%s\" is not supported", term);
    int width = 0;
    for (char *at = strchr(format, ':'); *at == ':' || *at == ',';) {
        unsigned long bit = strtoul(at + 1, &at, 10), last = *at == '-' ? strtoul(at + 1, &at, 10) : bit;
        for (; bit <= last && bit < 64; bit++, width++, value >>= 1)
            *config = (*config & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
    }
    return value ? tt_error(EINVAL, "the value of \"%s\" does not fit in its %d bits", term, width) : 0;
}

static int fail_on_term(const struct encoder *encoder, const char *term) {
    struct tt_pmu_nearest nearest = {.wanted = term};
    tt_pmu_machine_list(encoder->machine, encoder->pmu, "format", tt_pmu_nearest_offer, &nearest);
    tt_pmu_machine_list(encoder->machine, encoder->pmu, "events", tt_pmu_nearest_offer, &nearest);
    for (size_t i = 0; i < encoder->usual_format_count; i++)
        tt_pmu_nearest_offer(&nearest, usual_formats[i].term);
    return tt_pmu_nearest_fail(&nearest, "term");
}

static int apply_terms(const struct encoder *encoder, char *terms);

static bool apply_named_event(const struct encoder *encoder, const char *name) {
    char lower[TT_PMU_LABEL_SIZE], terms[TEXT_SIZE];
    snprintf(lower, sizeof lower, "%s", name);
    for (char *at = lower; *at; at++)
        *at += *at >= 'A' && *at <= 'Z' ? 'a' - 'A' : 0;
    struct encoder inner = *encoder;
    inner.label = NULL;
    return !strchr(lower, '.') &&
           tt_pmu_machine_read(encoder->machine, encoder->pmu, "events", lower, terms, sizeof terms) > 0 &&
           apply_terms(&inner, terms) == 0;
}

/* On a hybrid CPU, the upper half of a generic event's config says which kind of core counts it. */
static bool apply_generic_event(const struct encoder *encoder, const char *name) {
    struct tt_pmu_event generic = {0};
    if (!tt_pmu_generic_find(name, &generic) || generic.type == PERF_TYPE_SOFTWARE)
        return false;
    if (encoder->machine->core_count > 1)
        generic.config |= (uint64_t)encoder->event->type << 32;
    *encoder->event = generic;
    return true;
}

static char *trim(char *text) {
    text += strspn(text, " '");
    for (size_t length = strlen(text); length && strchr(" '", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static int apply_term(const struct encoder *encoder, char *text) {
    char format[TEXT_SIZE];
    const char *term = trim(strsep(&text, "=")), *value_text = text ? trim(text) : NULL;
    uint64_t value = 1;
    /* A period is for sampling, and means nothing to a count. */
    if ((!*term && !value_text) || strcmp(term, "period") == 0)
        return 0;
    if (value_text && *value_text && encoder->label && strcmp(term, "name") == 0) {
        snprintf(encoder->label, TT_PMU_LABEL_SIZE, "%s", value_text);
        return 0;
    }
    if (find_format(encoder, term, format)) {
        if (value_text && !tt_parse_u64(value_text, &value))
            return tt_error(EINVAL, "the value of \"%s\" must be a number, not \"%s\"", term, value_text);
        return deposit(encoder->event, term, format, value);
    }
    if (!value_text && encoder->label &&
        (apply_named_event(encoder, term) || apply_generic_event(encoder, term) ||
         tt_pmu_terms_parse_raw(term, &encoder->event->config)))
        return 0;
    return fail_on_term(encoder, term);
}

static int apply_terms(const struct encoder *encoder, char *terms) {
    int status = 0;
    while (terms && status == 0)
        status = apply_term(encoder, strsep(&terms, ","));
    return status;
}

int tt_pmu_terms_encode(const struct tt_pmu_machine *machine, const char *pmu, char *terms,
                        struct tt_pmu_event *event, char label[TT_PMU_LABEL_SIZE]) {
    bool is_cpu = strcmp(pmu, "cpu") == 0;
    struct encoder encoder = {machine, is_cpu && machine->core_count ? machine->cores[0].name : pmu,
                              FORMATS_OF_EVERY_PMU, event, label};
    if (is_cpu && !machine->core_count) {
        event->type = PERF_TYPE_RAW;
        encoder.usual_format_count = TT_COUNT(usual_formats);
    } else if (!tt_pmu_machine_type_of(machine, encoder.pmu, &event->type)) {
        if (strncmp(pmu, "cpu_", 4) == 0 || strncmp(pmu, "armv", 4) == 0)
            return -ENODEV;
        struct tt_pmu_nearest nearest = {.wanted = pmu};
        tt_pmu_nearest_offer(&nearest, "cpu");
        tt_pmu_machine_list(machine, "", "", tt_pmu_nearest_offer, &nearest);
        return tt_pmu_nearest_fail(&nearest, "PMU");
    }
    return apply_terms(&encoder, terms);
}

struct search {
    const struct tt_pmu_machine *machine;
    const char *name;
    struct tt_pmu_event *event;
    bool is_found;
};

static void look_in(void *context, const char *pmu) {
    struct search *search = context;
    struct tt_pmu_event event = {0};
    struct encoder encoder = {search->machine, pmu, FORMATS_OF_EVERY_PMU, &event, NULL};
    if (!search->is_found && apply_named_event(&encoder, search->name) &&
        tt_pmu_machine_type_of(search->machine, pmu, &event.type)) {
        *search->event = event;
        search->is_found = true;
    }
}

bool tt_pmu_terms_find(const struct tt_pmu_machine *machine, const char *pmu, const char *name,
                       struct tt_pmu_event *event) {
    struct search search = {machine, name, event, false};
    if (pmu) {
        look_in(&search, pmu);
        return search.is_found;
    }
    for (int i = 0; i < machine->core_count; i++)
        look_in(&search, machine->cores[i].name);
    if (!search.is_found)
        tt_pmu_machine_list(machine, "", "", look_in, &search);
    return search.is_found;
}
