/* Reading a hardware counter from user space. Each CPU's header defines:
 *   TT_PMU_HAS_USER_READS         whether it can be done
 *   TT_PMU_USER_ACCESS_CONFIG1    what asks the kernel for it
 *   TT_PMU_USER_ACCESS_CAUSE      why the kernel may refuse it, and TT_PMU_USER_ACCESS_REMEDY
 *   TT_PMU_INDEX_PROVES_ACCESS    whether a mapped page has an index only when that is allowed
 *   tt_pmu_read_register(index)   the counter that has this index, from 1, in a mapped page */
#ifndef TT_PMU_ARCH_H
#define TT_PMU_ARCH_H

#include <stdint.h>

#if defined(__x86_64__)
#include "pmu/arch/x86_64.h"
#elif defined(__aarch64__)
#include "pmu/arch/aarch64.h"
#else
#include "pmu/arch/generic.h"
#endif

#endif
