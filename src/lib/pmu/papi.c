/* The events are those of PAPI 7.2's table. Where it has no row for a CPU, they are the vendor's events of
 * the same meaning. Its rows that count something else than their name says are left out, or say so. */
#include "pmu/papi.h"

#include <string.h>

#include "base/array.h"
#include "pmu/shorthand.h"

const struct tt_pmu_preset tt_pmu_papi_presets[] = {
    {"PAPI_TOT_CYC", ROLE(CYCLES), "core cycles", {{ANY, "cycles"}}},
    {"PAPI_TOT_INS", ROLE(INSTRUCTIONS), "instructions retired", {{ANY, "instructions"}}},
    {"PAPI_REF_CYC", 0, "cycles at the nominal frequency", {{ANY & ~ARM, "ref-cycles"}}},
    {"PAPI_BR_INS", ROLE(BRANCHES), "branches", {{ANY, "branches"}}},
    {"PAPI_BR_MSP",
     ROLE(BRANCH_MISSES),
     "mispredicted branches of every kind, not only conditional ones",
     {{ANY, "branch-misses"}}},
    {"PAPI_L1_DCM",
     ROLE(L1D_MISSES),
     "L1 data cache misses",
     {{BIG_INTEL, "r0151"}, {ZEN4, "re860"}, {ZEN5, "re060"}, {ARM, "L1-dcache-load-misses"}}},
    {"PAPI_L1_DCA",
     ROLE(L1D_ACCESSES),
     "L1 data cache accesses",
     {{NEW_ZEN, "r0729"}, {ARM, "L1-dcache-loads"}}},
    {"PAPI_L1_ICM",
     ROLE(L1I_MISSES),
     "L1 instruction cache misses",
     {{BIG_INTEL, "re424"}, {ZEN2, "r1060"}, {ANY & ~(ZEN3 | NEW_ZEN), "L1-icache-load-misses"}}},
    {"PAPI_L1_TCM", 0, "L1 data and instruction cache misses", {{BIG_INTEL, "r0151 re424"}}},
    {"PAPI_L2_TCM", 0, "L2 cache misses", {{BIG_INTEL, "r4f2e"}, {NEW_ZEN, "r0964"}, {V2, "r17"}}},
    {"PAPI_L2_TCA",
     0,
     "L2 cache accesses",
     {{SKYLAKE | ICE_LAKE, "re724 re424"},
      {BIG_INTEL, "r0151 re424"},
      {NEOVERSE, "r16"},
      {ARM, "l2d_cache"}}},
    {"PAPI_L3_TCA", ROLE(LLC_ACCESSES), "L3 cache accesses", {{BIG_INTEL, "cache-references"}}},
    {"PAPI_L3_TCM", ROLE(LLC_MISSES), "L3 cache misses", {{BIG_INTEL, "cache-misses"}}},
    {"PAPI_LD_INS", 0, "loads retired", {{BIG_INTEL, "r81d0"}}},
    {"PAPI_SR_INS", 0, "stores retired", {{BIG_INTEL, "r82d0"}}},
    {"PAPI_LST_INS", 0, "loads and stores retired", {{BIG_INTEL, "r81d0 r82d0"}}},

    /* Intel counts a fused multiply-add as two instructions. Masks of equal weight share a counter. */
    {"PAPI_DP_OPS",
     0,
     "double-precision operations, x87's apart",
     {{BIG_INTEL, "r01c7 2*r04c7 4*r10c7 8*r40c7"}}},
    {"PAPI_SP_OPS",
     0,
     "single-precision operations, x87's apart",
     {{BIG_INTEL, "r02c7 4*r08c7 8*r20c7 16*r80c7"}}},
    {"PAPI_FP_OPS",
     0,
     "floating-point operations, x87's apart",
     {{BIG_INTEL, "r03c7 2*r04c7 4*r18c7 8*r60c7 16*r80c7"}, {ZEN4, "r1f03"}, {ZEN2 | ZEN3 | ZEN5, "r0f03"}}},
    {"PAPI_FP_OPS", 0, "floating-point operations, on wrong paths too", {{V2, "r80c0 r80c1"}}},
    {"PAPI_FP_INS", 0, "floating-point instructions; a multiply-add counts twice", {{BIG_INTEL, "rffc7"}}},
    {"PAPI_FP_INS", 0, "floating-point micro-operations", {{NEW_ZEN, "rf00a r0f0a"}}},
    {"PAPI_VEC_INS",
     0,
     "packed floating-point instructions; a multiply-add counts twice",
     {{BIG_INTEL, "rfcc7"}}},
    {"PAPI_VEC_INS", 0, "packed floating-point micro-operations", {{NEW_ZEN, "rf00a"}}},
    {"PAPI_VEC_INS", 0, "SVE and Neon instructions, on wrong paths too", {{NEOVERSE, "r8006 r8005"}}},
    {"PAPI_VEC_DP", 0, "packed double-precision instructions", {{GOLDEN_COVE, "r54c7"}}},
    {"PAPI_VEC_DP",
     0,
     "double-precision instructions, scalar ones too, as in PAPI",
     {{SKYLAKE | ICE_LAKE, "r55c7"}}},
    {"PAPI_VEC_SP", 0, "packed single-precision instructions", {{GOLDEN_COVE, "ra8c7"}}},
    {"PAPI_VEC_SP",
     0,
     "single-precision instructions, scalar ones too, as in PAPI",
     {{SKYLAKE | ICE_LAKE, "raac7"}}},
    {"PAPI_FMA_INS", 0, "floating-point multiply-adds", {{NEW_ZEN, "r400a r040a"}}},
    {"PAPI_FML_INS", 0, "floating-point multiplications", {{NEW_ZEN, "r300a r030a"}}},
    {"PAPI_FAD_INS", 0, "floating-point additions, without subtractions", {{NEW_ZEN, "r100a r010a"}}},
    {"PAPI_FDV_INS", 0, "floating-point divisions", {{NEW_ZEN, "r500a r050a"}}},
    {"PAPI_FSQ_INS", 0, "floating-point square roots", {{NEW_ZEN, "r600a r060a"}}},

    {"PAPI_TLB_DM",
     ROLE(DTLB_MISSES),
     "page walks for loads and stores",
     {{SKYLAKE, "r0108 r0149"}, {ICE_LAKE, "r0e08 r0e49"}, {GOLDEN_COVE, "r0e12 r0e13"}}},
    {"PAPI_TLB_DM", 0, "L1 data TLB misses", {{ZEN2 | ZEN3 | NEW_ZEN, "rff45"}}},
    {"PAPI_TLB_DM", 0, "L2 TLB misses, of instruction fetches too", {{NEOVERSE, "r2d"}}},
    {"PAPI_TLB_IM",
     ROLE(ITLB_MISSES),
     "page walks for instruction fetches",
     {{SKYLAKE, "r0185"}, {ICE_LAKE, "r0e85"}, {GOLDEN_COVE, "r0e11"}}},
    {"PAPI_TLB_IM",
     0,
     "L1 instruction TLB misses",
     {{ZEN2, "r84 r0785"}, {ZEN3 | NEW_ZEN, "r84 r0f85"}, {NEOVERSE, "r02"}}},
    {"PAPI_TLB_TL",
     0,
     "page walks",
     {{SKYLAKE, "r0108 r0149 r0185"}, {ICE_LAKE, "r0e08 r0e49 r0e85"}, {GOLDEN_COVE, "r0e12 r0e13 r0e11"}}},
    {"PAPI_TLB_TL", 0, "L1 TLB misses", {{ZEN2, "rff45 r84 r0785"}, {ZEN3 | NEW_ZEN, "rff45 r84 r0f85"}}},

    {"PAPI_RES_STL",
     0,
     "cycles stalled for a resource of the back end",
     {{SKYLAKE, "r01a2"}, {NEOVERSE, "r24"}}},
    {"PAPI_MEM_WCY", 0, "cycles stalled on a full store buffer", {{SKYLAKE | ICE_LAKE, "r08a2"}}},
    {"PAPI_STL_ICY",
     0,
     "cycles in which the front end delivered nothing",
     {{SKYLAKE, "r0400019c"}, {ICE_LAKE, "r0500019c"}, {GOLDEN_COVE, "r0600019c"}}},
    {"PAPI_STL_ICY", 0, "cycles in which nothing was issued", {{V2, "r3c"}, {NEOVERSE, "r23 r24"}}},
    {"PAPI_STL_CCY",
     0,
     "cycles in which nothing retired",
     {{SKYLAKE, "r018001c2"}, {NEW_INTEL, "r018002c2"}}},
    {"PAPI_FUL_ICY",
     0,
     "cycles in which the front end delivered 4 operations",
     {{SKYLAKE, "r04001879 r04002479"}}},
    {"PAPI_FUL_CCY", 0, "cycles in which 4 or more operations retired", {{SKYLAKE, "r040001c2"}}},

    {"PAPI_BR_CN",
     0,
     "conditional branches",
     {{SKYLAKE, "r01c4"}, {NEW_INTEL, "r11c4"}, {ZEN3 | NEW_ZEN, "rd1"}}},
    {"PAPI_BR_UCN",
     0,
     "unconditional branches",
     {{SKYLAKE, "rc4 -r01c4"}, {NEW_INTEL, "rc4 -r11c4"}, {ZEN3, "rc2 -rd1"}, {NEW_ZEN, "r1000000c9"}}},
    {"PAPI_BR_TKN",
     0,
     "conditional branches taken",
     {{SKYLAKE, "r01c4 -r10c4"}, {NEW_INTEL, "r01c4"}, {ZEN3, "rc4 -rc2 rd1"}, {NEW_ZEN, "rc4 -r1000000c9"}}},
    {"PAPI_BR_NTK",
     0,
     "conditional branches not taken",
     {{BIG_INTEL, "r10c4"}, {ZEN3 | NEW_ZEN, "rc2 -rc4"}}},
    {"PAPI_BR_PRC",
     0,
     "conditional branches predicted rightly",
     {{SKYLAKE, "r01c4 -r01c5"}, {NEW_INTEL, "r11c4 -r11c5"}}},
};
const size_t tt_pmu_papi_preset_count = TT_COUNT(tt_pmu_papi_presets);

/* Without their prefix. */
static const char unmatched[] =
    "L2_DCM L2_ICM L3_DCM L3_ICM CA_SNP CA_SHR CA_CLN CA_INV CA_ITV L3_LDM L3_STM BRU_IDL FXU_IDL FPU_IDL "
    "LSU_IDL L1_LDM L1_STM L2_LDM L2_STM BTAC_M PRF_DM L3_DCH TLB_SD CSR_FAL CSR_SUC CSR_TOT MEM_SCY "
    "MEM_RCY HW_INT TOT_IIS INT_INS FP_STAL SYC_INS L1_DCH L2_DCH L2_DCA L3_DCA L1_DCR L2_DCR L3_DCR "
    "L1_DCW L2_DCW L3_DCW L1_ICH L2_ICH L3_ICH L1_ICA L2_ICA L3_ICA L1_ICR L2_ICR L3_ICR L1_ICW L2_ICW "
    "L3_ICW L1_TCH L2_TCH L3_TCH L1_TCA L1_TCR L2_TCR L3_TCR L1_TCW L2_TCW L3_TCW FNV_INS ";

void tt_pmu_papi_list_unmatched(void (*visit)(void *context, const char *name), void *context) {
    for (const char *at = unmatched; *at; at += strcspn(at, " ") + 1) {
        char name[16] = "PAPI_";
        memcpy(name + strlen(name), at, strcspn(at, " "));
        visit(context, name);
    }
}
