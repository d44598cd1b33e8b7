/* Reading a hardware counter from user space. Each CPU's header defines:
 *   TT_PMU_HAS_USER_READS         whether it can be done
 *   TT_PMU_USER_ACCESS_CONFIG1    what asks the kernel for it
 *   TT_PMU_USER_ACCESS_CAUSE      why the kernel may refuse it, and TT_PMU_USER_ACCESS_REMEDY
 *   tt_pmu_read_register(number)  the counter that the mapped page calls number + 1 */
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
