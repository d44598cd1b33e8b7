#include "pmu/vendor.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/module.h"
#include "base/stack.h"

/* The parts of libpfm4's ABI that we use, so that building needs no header of its. */
enum { USER_LEVEL = 8, PERF_EVENT_OS = 1, UMASK_ATTRIBUTE = 1, CORE_PMU = 1, MOST_PMUS = 2048 };

struct pmu_info {
    const char *name, *description;
    size_t size;
    int pmu, type, event_count, first_event, unused[3];
    unsigned is_present : 1;
};

struct event_info {
    const char *name, *description, *equivalent;
    size_t size;
    uint64_t code;
    int pmu_or_type, unused[2], attribute_count;
    uint64_t rest;
};

static struct {
    int (*initialize)(void);
    int (*encode)(const char *name, int levels, struct perf_event_attr *attr, char **full_name, int *index);
    int (*pmu_info)(int pmu, struct pmu_info *info);
    int (*event_info)(int event, int os, struct event_info *info);
    int (*attribute_info)(int event, int attribute, int os, struct event_info *info);
    int (*next_event)(int event);
    bool is_ready;
} pfm;

static void load(void) {
    const struct {
        void *function;
        const char *name;
    } symbols[] = {
        {&pfm.initialize, "pfm_initialize"},
        {&pfm.encode, "pfm_get_perf_event_encoding"},
        {&pfm.pmu_info, "pfm_get_pmu_info"},
        {&pfm.event_info, "pfm_get_event_info"},
        {&pfm.attribute_info, "pfm_get_event_attr_info"},
        {&pfm.next_event, "pfm_get_event_next"},
    };
    void *library = tt_module_open("libpfm.so.4", RTLD_NOW);
    for (size_t i = 0; i < TT_COUNT(symbols); i++) {
        void *address = library ? tt_module_symbol(library, symbols[i].name) : NULL;
        if (!address)
            return;
        memcpy(symbols[i].function, &address, sizeof address);
    }
    pfm.is_ready = tt_stack_call(pfm.initialize) == 0;
}

bool tt_pmu_vendor_is_available(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return pfm.is_ready;
}

bool tt_pmu_vendor_find(const char *name, struct tt_pmu_event *event) {
    struct perf_event_attr attr = {.size = sizeof attr};
    /* libpfm4 would read up to a comma and ignore the rest. */
    if (strchr(name, ',') || !tt_pmu_vendor_is_available() ||
        pfm.encode(name, USER_LEVEL, &attr, NULL, NULL) != 0)
        return false;
    *event = (struct tt_pmu_event){
        .type = attr.type,
        .config = attr.config,
        .config1 = attr.config1,
        .config2 = attr.config2,
        .flags = (attr.exclude_user ? 0 : TT_PMU_USER) | (attr.exclude_kernel ? 0 : TT_PMU_KERNEL) |
                 (attr.exclude_hv ? 0 : TT_PMU_HYPERVISOR),
    };
    return true;
}

static void list_event(int index, void (*visit)(void *context, const char *name), void *context) {
    struct event_info event = {.size = sizeof event};
    if (pfm.event_info(index, PERF_EVENT_OS, &event) != 0)
        return;
    bool has_umask = false;
    for (int i = 0; i < event.attribute_count; i++) {
        struct event_info attribute = {.size = sizeof attribute};
        char name[TT_PMU_LABEL_SIZE];
        if (pfm.attribute_info(index, i, PERF_EVENT_OS, &attribute) != 0 ||
            attribute.pmu_or_type != UMASK_ATTRIBUTE)
            continue;
        snprintf(name, sizeof name, "%s:%s", event.name, attribute.name);
        visit(context, name);
        has_umask = true;
    }
    if (!has_umask)
        visit(context, event.name);
}

void tt_pmu_vendor_list(void (*visit)(void *context, const char *name), void *context) {
    for (int pmu = 1; pmu < MOST_PMUS && tt_pmu_vendor_is_available(); pmu++) {
        struct pmu_info info = {.size = sizeof info};
        if (pfm.pmu_info(pmu, &info) != 0 || !info.is_present || info.type != CORE_PMU)
            continue;
        for (int index = info.first_event; index >= 0; index = pfm.next_event(index))
            list_event(index, visit, context);
    }
}

static bool has_attribute(int index, const struct event_info *event, const char *name, size_t length) {
    for (int i = 0; i < event->attribute_count; i++) {
        struct event_info attribute = {.size = sizeof attribute};
        if (pfm.attribute_info(index, i, PERF_EVENT_OS, &attribute) == 0 &&
            strlen(attribute.name) == length && strncasecmp(attribute.name, name, length) == 0)
            return true;
    }
    return false;
}

/* `rest` follows the event's name: masks, and modifiers with or without a value. */
static bool has_attributes(int index, const struct event_info *event, const char *rest) {
    for (; *rest; rest += 1 + strcspn(rest + 1, ":."))
        if (!has_attribute(index, event, rest + 1, strcspn(rest + 1, ":.=")))
            return false;
    return true;
}

static enum tt_pmu_vendor_match match_event(int index, const char *wanted, const char *rest,
                                            struct tt_pmu_nearest *nearest) {
    enum { MOST_SLIPS = 2, LETTERS_A_SLIP = 4 };
    struct event_info event = {.size = sizeof event};
    if (pfm.event_info(index, PERF_EVENT_OS, &event) != 0)
        return TT_PMU_NO_CPUS;
    size_t slips = tt_pmu_nearest_distance(wanted, event.name, MOST_SLIPS + 1);
    if (slips > MOST_SLIPS || slips * LETTERS_A_SLIP > strlen(wanted))
        return TT_PMU_NO_CPUS;
    list_event(index, tt_pmu_nearest_offer, nearest);
    if (slips > 0)
        return TT_PMU_MISSPELT;
    /* perf puts dots inside some masks, where libpfm4 has underscores. */
    struct tt_pmu_nearest own = {.wanted = nearest->wanted};
    list_event(index, tt_pmu_nearest_offer, &own);
    return has_attributes(index, &event, rest) || (own.name[0] && own.distance == 0) ? TT_PMU_OTHER_CPUS
                                                                                     : TT_PMU_MISSPELT;
}

enum tt_pmu_vendor_match tt_pmu_vendor_match(const char *name, struct tt_pmu_nearest *nearest) {
    char event[TT_PMU_LABEL_SIZE];
    const char *colons = strstr(name, "::"), *start = colons ? colons + 2 : name;
    size_t length = strcspn(start, ":.");
    snprintf(event, sizeof event, "%.*s", (int)length, start);
    enum tt_pmu_vendor_match best = TT_PMU_NO_CPUS;
    for (int pmu = 1; pmu < MOST_PMUS && tt_pmu_vendor_is_available(); pmu++) {
        struct pmu_info info = {.size = sizeof info};
        if (pfm.pmu_info(pmu, &info) != 0 || info.type != CORE_PMU)
            continue;
        if (colons && (strlen(info.name) != (size_t)(colons - name) ||
                       strncasecmp(info.name, name, colons - name) != 0))
            continue;
        for (int index = info.first_event; index >= 0; index = pfm.next_event(index)) {
            enum tt_pmu_vendor_match match = match_event(index, event, start + length, nearest);
            if (match == TT_PMU_OTHER_CPUS && info.is_present)
                match = TT_PMU_THIS_CPUS;
            best = match > best ? match : best;
        }
    }
    return best;
}
