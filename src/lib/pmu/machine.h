/* What decides how a name is encoded: the CPU's family, and the PMUs of its cores. */
#ifndef TT_PMU_MACHINE_H
#define TT_PMU_MACHINE_H

#include <sys/types.h>

#include "pmu/plan.h"

/* Bits, so that a table's row can apply to several. */
enum tt_pmu_family {
    TT_PMU_UNKNOWN_CPU = 1 << 0,
    TT_PMU_OTHER_INTEL = 1 << 1,
    TT_PMU_SKYLAKE = 1 << 2,
    TT_PMU_ICE_LAKE = 1 << 3,
    TT_PMU_GOLDEN_COVE = 1 << 4, /* and Redwood Cove: Alder Lake to Meteor Lake, Sapphire to Granite Rapids */
    TT_PMU_OTHER_ZEN = 1 << 5,
    TT_PMU_ZEN4 = 1 << 6,
    TT_PMU_ZEN5 = 1 << 7,
    TT_PMU_OTHER_ARM = 1 << 8,
    TT_PMU_NEOVERSE_V1 = 1 << 9,
    TT_PMU_NEOVERSE_N2_EARLY = 1 << 10, /* before r0p3, whose stall counts need correcting */
    TT_PMU_NEOVERSE_N2 = 1 << 11,
    TT_PMU_NEOVERSE_V2 = 1 << 12,
    TT_PMU_ZEN2 = 1 << 13,
    TT_PMU_ZEN3 = 1 << 14,

    TT_PMU_BIG_INTEL = TT_PMU_SKYLAKE | TT_PMU_ICE_LAKE | TT_PMU_GOLDEN_COVE,
    TT_PMU_INTEL = TT_PMU_OTHER_INTEL | TT_PMU_BIG_INTEL,
    TT_PMU_NEW_ZEN = TT_PMU_ZEN4 | TT_PMU_ZEN5,
    TT_PMU_ZEN = TT_PMU_OTHER_ZEN | TT_PMU_ZEN2 | TT_PMU_ZEN3 | TT_PMU_NEW_ZEN,
    TT_PMU_NEOVERSE = TT_PMU_NEOVERSE_V1 | TT_PMU_NEOVERSE_N2_EARLY | TT_PMU_NEOVERSE_N2 | TT_PMU_NEOVERSE_V2,
    TT_PMU_ARM = TT_PMU_OTHER_ARM | TT_PMU_NEOVERSE,
    TT_PMU_ANY_CPU = (1 << 15) - 1,
};

enum { TT_PMU_MAX_CORE_KINDS = 3, TT_PMU_NAME_SIZE = 64 };

struct tt_pmu_core {
    char name[TT_PMU_NAME_SIZE];
    uint32_t type;
};

struct tt_pmu_machine {
    const char *root; /* what stands before /sys and /proc: "" but in tests */
    enum tt_pmu_family family;
    int core_count; /* 0 with no PMU; above 1 on a hybrid CPU, and then Intel's big cores are first */
    struct tt_pmu_core cores[TT_PMU_MAX_CORE_KINDS];
};

void tt_pmu_machine_detect(struct tt_pmu_machine *machine, const char *root);

/* Reads FOLDER/NAME in a PMU's folder of sysfs, as tt_file_read_text() does. */
ssize_t tt_pmu_machine_read(const struct tt_pmu_machine *machine, const char *pmu, const char *folder,
                            const char *name, char *text, size_t size);
bool tt_pmu_machine_type_of(const struct tt_pmu_machine *machine, const char *pmu, uint32_t *type);

/* Calls `visit` with each name in a PMU's folder, such as "events". With "" for both, it lists the PMUs. */
void tt_pmu_machine_list(const struct tt_pmu_machine *machine, const char *pmu, const char *folder,
                         void (*visit)(void *context, const char *name), void *context);

#endif
