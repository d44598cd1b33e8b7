#ifndef TT_PMU_ARCH_AARCH64_H
#define TT_PMU_ARCH_AARCH64_H

#include <stdint.h>

#define TT_PMU_HAS_USER_READS 1
#define TT_PMU_USER_ACCESS_CONFIG1 2
#define TT_PMU_USER_ACCESS_CAUSE \
    "the kernel keeps the PMU's registers to itself, so each read is a system call"
#define TT_PMU_USER_ACCESS_REMEDY "run `sudo sysctl kernel.perf_user_access=1` (Linux 5.17 or later)"

/* The kernel gives a page an index only if user space may read the counter. */
#define TT_PMU_INDEX_PROVES_ACCESS 1

/* Where branch targets are checked, each entry of the table below starts with `bti j`. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define TT_PMU_ENTRY(name) "hint #36; mrs %0, " name "; b 2f; nop\n"
#define TT_PMU_ENTRY_BITS "4"
#else
#define TT_PMU_ENTRY(name) "mrs %0, " name "; b 2f\n"
#define TT_PMU_ENTRY_BITS "3"
#endif

/* The register is part of the instruction, so this jumps into a table: 31 event counters, the cycle counter,
 * and Armv9.4's instruction counter. */
static inline uint64_t tt_pmu_read_register(uint32_t index) {
    uint64_t value;
    /* clang-format off */
    __asm__ __volatile__("adr %0, 1f - (1 << " TT_PMU_ENTRY_BITS ")\n"
                         "add %0, %0, %w1, uxtw #" TT_PMU_ENTRY_BITS "\n"
                         "br %0\n"
                         "1:\n"
                         ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,"
                         "28,29,30\n"
                         TT_PMU_ENTRY("pmevcntr\\n\\()_el0")
                         ".endr\n"
                         TT_PMU_ENTRY("pmccntr_el0")
                         TT_PMU_ENTRY("s3_3_c9_c4_0")
                         "2:"
                         : "=&r"(value)
                         : "r"(index)
                         : "memory");
    /* clang-format on */
    return value;
}

#endif
