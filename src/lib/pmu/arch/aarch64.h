#ifndef TT_PMU_ARCH_AARCH64_H
#define TT_PMU_ARCH_AARCH64_H

#include <stdint.h>

#define TT_PMU_HAS_USER_READS 1
#define TT_PMU_USER_ACCESS_CONFIG1 2
#define TT_PMU_USER_ACCESS_CAUSE \
    "the kernel keeps the PMU's registers to itself, so each read is a system call"
#define TT_PMU_USER_ACCESS_REMEDY "run `sudo sysctl kernel.perf_user_access=1` (Linux 5.17 or later)"

/* The register is part of the instruction, so this jumps into a table of 16-byte entries: 31 event counters,
 * the cycle counter, and Armv9.4's instruction counter. Hint 36 is `bti j`. */
static inline uint64_t tt_pmu_read_register(uint32_t number) {
    uint64_t value;
    __asm__ __volatile__("adr %0, 1f\n"
                         "add %0, %0, %w1, uxtw #4\n"
                         "br %0\n"
                         "1:\n"
                         ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,"
                         "28,29,30\n"
                         "hint #36; mrs %0, pmevcntr\\n\\()_el0; b 2f; nop\n"
                         ".endr\n"
                         "hint #36; mrs %0, pmccntr_el0; b 2f; nop\n"
                         "hint #36; mrs %0, s3_3_c9_c4_0\n"
                         "2:"
                         : "=&r"(value)
                         : "r"(number)
                         : "memory");
    return value;
}

#endif
