#ifndef TT_PMU_ARCH_GENERIC_H
#define TT_PMU_ARCH_GENERIC_H

#include <stdint.h>

#define TT_PMU_HAS_USER_READS 0
#define TT_PMU_INDEX_PROVES_ACCESS 0
#define TT_PMU_USER_ACCESS_CONFIG1 0
#define TT_PMU_USER_ACCESS_CAUSE "on this kind of CPU each read is a system call"
#define TT_PMU_USER_ACCESS_REMEDY ""

static inline uint64_t tt_pmu_read_register(uint32_t index) {
    (void)index;
    return 0;
}

#endif
