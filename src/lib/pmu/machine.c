#include "pmu/machine.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/parse.h"

#define DEVICES "/sys/bus/event_source/devices"

enum vendor { INTEL, AMD, ARM };

/* The first match wins. For Arm, `family` is the implementer and the model is the part, variant and revision.
 */
static const struct {
    enum vendor vendor;
    int family, first_model, last_model;
    enum tt_pmu_family kind;
} models[] = {
    {INTEL, 6, 0x4e, 0x4e, TT_PMU_SKYLAKE},
    {INTEL, 6, 0x55, 0x55, TT_PMU_SKYLAKE},
    {INTEL, 6, 0x5e, 0x5e, TT_PMU_SKYLAKE},
    {INTEL, 6, 0x8e, 0x8e, TT_PMU_SKYLAKE},
    {INTEL, 6, 0x9e, 0x9e, TT_PMU_SKYLAKE},
    {INTEL, 6, 0xa5, 0xa6, TT_PMU_SKYLAKE},
    {INTEL, 6, 0x6a, 0x6a, TT_PMU_ICE_LAKE},
    {INTEL, 6, 0x6c, 0x6c, TT_PMU_ICE_LAKE},
    {INTEL, 6, 0x7d, 0x7e, TT_PMU_ICE_LAKE},
    {INTEL, 6, 0x8c, 0x8d, TT_PMU_ICE_LAKE},
    {INTEL, 6, 0xa7, 0xa7, TT_PMU_ICE_LAKE},
    {INTEL, 6, 0x8f, 0x8f, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0x97, 0x97, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0x9a, 0x9a, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0xaa, 0xaa, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0xac, 0xae, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0xb5, 0xb5, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0xb7, 0xb7, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0xba, 0xba, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0xbf, 0xbf, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0xcf, 0xcf, TT_PMU_GOLDEN_COVE},
    {INTEL, 6, 0xd7, 0xd7, TT_PMU_GOLDEN_COVE},
    {AMD, 23, 0x30, 0x4f, TT_PMU_ZEN2},
    {AMD, 23, 0x60, 0xaf, TT_PMU_ZEN2},
    {AMD, 25, 0x00, 0x0f, TT_PMU_ZEN3},
    {AMD, 25, 0x10, 0x1f, TT_PMU_ZEN4},
    {AMD, 25, 0x20, 0x5f, TT_PMU_ZEN3},
    {AMD, 25, 0x60, 0xff, TT_PMU_ZEN4},
    {AMD, 26, 0x00, 0x2f, TT_PMU_ZEN5},
    {AMD, 26, 0x40, 0x4f, TT_PMU_ZEN5},
    {AMD, 26, 0x60, 0x7f, TT_PMU_ZEN5},
    {AMD, 26, 0xd0, 0xd7, TT_PMU_ZEN5},
    {ARM, 0x41, 0xd4000, 0xd40ff, TT_PMU_NEOVERSE_V1},
    {ARM, 0x41, 0xd4900, 0xd4902, TT_PMU_NEOVERSE_N2_EARLY},
    {ARM, 0x41, 0xd4903, 0xd49ff, TT_PMU_NEOVERSE_N2},
    {ARM, 0x41, 0xd4f00, 0xd4fff, TT_PMU_NEOVERSE_V2},
    {ARM, 0x6d, 0xd4900, 0xd49ff, TT_PMU_NEOVERSE_N2_EARLY}, /* Cobalt 100, which is an N2 r0p0 */
};

/* The number on the first line of /proc/cpuinfo that has this key, or -1. */
static long field(const char *cpuinfo, const char *key) {
    for (const char *at = cpuinfo; (at = strstr(at, key)); at++) {
        const char *colon = at + strlen(key) + strspn(at + strlen(key), " \t");
        if ((at == cpuinfo || at[-1] == '\n') && *colon == ':')
            return strtol(colon + 1, NULL, 0) & 0xffff;
    }
    return -1;
}

static enum tt_pmu_family family_of(const char *cpuinfo) {
    enum vendor vendor;
    enum tt_pmu_family other;
    long family = field(cpuinfo, "cpu family"), model = field(cpuinfo, "model");
    if (strstr(cpuinfo, "GenuineIntel")) {
        vendor = INTEL;
        other = TT_PMU_OTHER_INTEL;
    } else if (strstr(cpuinfo, "AuthenticAMD") && family >= 23) {
        vendor = AMD;
        other = TT_PMU_OTHER_ZEN;
    } else if ((family = field(cpuinfo, "CPU implementer")) >= 0) {
        vendor = ARM;
        other = TT_PMU_OTHER_ARM;
        model = field(cpuinfo, "CPU part") * 256 + field(cpuinfo, "CPU variant") * 16 +
                field(cpuinfo, "CPU revision");
    } else {
        return TT_PMU_UNKNOWN_CPU;
    }
    for (size_t i = 0; i < TT_COUNT(models); i++)
        if (models[i].vendor == vendor && models[i].family == family && model >= models[i].first_model &&
            model <= models[i].last_model)
            return models[i].kind;
    return other;
}

/* Enough for any name in sysfs, and small enough for any thread's stack. */
enum { PATH_SIZE = 640 };

ssize_t tt_pmu_machine_read(const struct tt_pmu_machine *machine, const char *pmu, const char *folder,
                            const char *name, char *text, size_t size) {
    char path[PATH_SIZE];
    if (strchr(name, '/') ||
        snprintf(path, sizeof path, "%s" DEVICES "/%s/%s/%s", machine->root, pmu, folder, name) >= PATH_SIZE)
        return -ENOENT;
    return tt_file_read_text(path, text, size);
}

bool tt_pmu_machine_type_of(const struct tt_pmu_machine *machine, const char *pmu, uint32_t *type) {
    char text[32];
    uint64_t number;
    if (tt_pmu_machine_read(machine, pmu, ".", "type", text, sizeof text) <= 0 ||
        !tt_parse_u64(text, &number))
        return false;
    *type = (uint32_t)number;
    return true;
}

void tt_pmu_machine_list(const struct tt_pmu_machine *machine, const char *pmu, const char *folder,
                         void (*visit)(void *context, const char *name), void *context) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s" DEVICES "/%s/%s", machine->root, pmu, folder);
    DIR *entries = opendir(path);
    if (!entries)
        return;
    /* Beside an event's file there may be NAME.scale and NAME.unit. */
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (!strchr(entry->d_name, '.'))
            visit(context, entry->d_name);
    closedir(entries);
}

/* A core's PMU is called "cpu", or lists the CPUs that it covers. */
static void add_if_core(void *context, const char *name) {
    struct tt_pmu_machine *machine = context;
    struct tt_pmu_core core;
    char cpus[8];
    if (machine->core_count == TT_PMU_MAX_CORE_KINDS || strlen(name) >= sizeof core.name ||
        (strcmp(name, "cpu") != 0 &&
         tt_pmu_machine_read(machine, name, ".", "cpus", cpus, sizeof cpus) <= 0) ||
        !tt_pmu_machine_type_of(machine, name, &core.type))
        return;
    strcpy(core.name, name);
    /* In order of type, which puts cpu_core first. */
    int at = machine->core_count++;
    for (; at > 0 && machine->cores[at - 1].type > core.type; at--)
        machine->cores[at] = machine->cores[at - 1];
    machine->cores[at] = core;
}

void tt_pmu_machine_detect(struct tt_pmu_machine *machine, const char *root) {
    char path[PATH_SIZE], cpuinfo[2048];
    *machine = (struct tt_pmu_machine){.root = root, .family = TT_PMU_UNKNOWN_CPU};
    snprintf(path, sizeof path, "%s/proc/cpuinfo", root);
    if (tt_file_read_text(path, cpuinfo, sizeof cpuinfo) > 0)
        machine->family = family_of(cpuinfo);
    tt_pmu_machine_list(machine, "", "", add_if_core, machine);
}
