#ifndef TT_PMU_ARCH_X86_64_H
#define TT_PMU_ARCH_X86_64_H

#include <stdint.h>

#define TT_PMU_HAS_USER_READS 1
#define TT_PMU_INDEX_PROVES_ACCESS 0
#define TT_PMU_USER_ACCESS_CONFIG1 0
#define TT_PMU_USER_ACCESS_CAUSE "the kernel does not allow rdpmc, so each read is a system call"
#define TT_PMU_USER_ACCESS_REMEDY "run `echo 1 | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc`"

static inline uint64_t tt_pmu_read_register(uint32_t index) {
    uint64_t low, high;
    __asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
    return high << 32 | low;
}

#endif
