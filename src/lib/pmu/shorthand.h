/* Short names for the tables of presets. */
#ifndef TT_PMU_SHORTHAND_H
#define TT_PMU_SHORTHAND_H

#include "pmu/machine.h"

#define ANY TT_PMU_ANY_CPU
#define INTEL TT_PMU_INTEL
#define BIG_INTEL TT_PMU_BIG_INTEL
#define SKYLAKE TT_PMU_SKYLAKE
#define ICE_LAKE TT_PMU_ICE_LAKE
#define GOLDEN_COVE TT_PMU_GOLDEN_COVE
#define NEW_INTEL (ICE_LAKE | GOLDEN_COVE)
#define ZEN2 TT_PMU_ZEN2
#define ZEN3 TT_PMU_ZEN3
#define ZEN4 TT_PMU_ZEN4
#define ZEN5 TT_PMU_ZEN5
#define NEW_ZEN TT_PMU_NEW_ZEN
#define ARM TT_PMU_ARM
#define NEOVERSE TT_PMU_NEOVERSE
#define V1 TT_PMU_NEOVERSE_V1
#define V2 TT_PMU_NEOVERSE_V2
#define EARLY_N2 TT_PMU_NEOVERSE_N2_EARLY
#define ROLE(name) TT_PMU_ROLE_##name

#endif
