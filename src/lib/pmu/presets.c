#include "pmu/presets.h"

#include <string.h>

#include "base/array.h"
#include "base/parse.h"

#define ANY TT_PMU_ANY_CPU
#define INTEL TT_PMU_INTEL
#define BIG_INTEL TT_PMU_BIG_INTEL
#define SKYLAKE TT_PMU_SKYLAKE
#define ICE_LAKE TT_PMU_ICE_LAKE
#define ZEN4 TT_PMU_ZEN4
#define ZEN5 TT_PMU_ZEN5
#define NEW_ZEN TT_PMU_NEW_ZEN
#define ARM TT_PMU_ARM
#define NEOVERSE TT_PMU_NEOVERSE
#define V1 TT_PMU_NEOVERSE_V1
#define EARLY_N2 TT_PMU_NEOVERSE_N2_EARLY
#define ROLE(name) TT_PMU_ROLE_##name

/* An Arm core counts 0 for a raw code that it lacks, but sysfs names only the events that it has. */
static const struct tt_pmu_preset presets[] = {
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
    {"PAPI_L1_ICM", ROLE(L1I_MISSES), "L1 instruction cache misses", {{ANY, "L1-icache-load-misses"}}},
    {"PAPI_L1_TCM", 0, "L1 data and instruction cache misses", {{BIG_INTEL, "r0151 re424"}}},
    {"PAPI_L2_TCM",
     0,
     "L2 cache misses",
     {{BIG_INTEL, "r4f2e"}, {NEW_ZEN, "r0964"}, {TT_PMU_NEOVERSE_V2, "r17"}}},
    {"PAPI_L2_TCA",
     0,
     "L2 cache accesses",
     {{SKYLAKE, "re724 re424"}, {BIG_INTEL, "r0151 re424"}, {NEOVERSE, "r16"}, {ARM, "l2d_cache"}}},
    {"PAPI_L3_TCA", ROLE(LLC_ACCESSES), "L3 cache accesses", {{BIG_INTEL, "cache-references"}}},
    {"PAPI_L3_TCM", ROLE(LLC_MISSES), "L3 cache misses", {{BIG_INTEL, "cache-misses"}}},
    {"PAPI_LD_INS", 0, "loads retired", {{BIG_INTEL, "r81d0"}}},
    {"PAPI_SR_INS", 0, "stores retired", {{BIG_INTEL, "r82d0"}}},

    {"l2-hits",
     ROLE(L2_HITS),
     "L2 cache hits",
     {{BIG_INTEL, "r02d1"},
      {NEW_ZEN, "rf064"},
      {NEOVERSE, "r16 -r17"},
      {ARM, "l2d_cache -l2d_cache_refill"}}},
    {"l2-misses",
     ROLE(L2_MISSES),
     "L2 cache misses",
     {{BIG_INTEL, "r10d1"}, {NEW_ZEN, "r0864"}, {NEOVERSE, "r17"}, {ARM, "l2d_cache_refill"}}},
    {"l3-misses",
     ROLE(L3_MISSES),
     "loads that missed the last-level cache",
     {{BIG_INTEL, "r20d1"}, {NEW_ZEN, "r4843"}, {NEOVERSE, "r37"}, {ARM, "ll_cache_miss_rd"}}},

    /* Intel's are by name, since its small cores have the same names for other codes. On Arm, r10 counts
     * mispredictions, whose cost the stall counts include; an early N2 counts one stall too many a cycle. */
    {"slots",
     ROLE(SLOTS),
     "chances to issue an operation",
     {{SKYLAKE, "4*cycles"}, {INTEL, "slots"}, {ZEN4, "6*r76"}, {ZEN5, "8*r76"}, {NEOVERSE, "W*cycles"}}},
    {"topdown-retiring",
     ROLE(RETIRING),
     "slots that did useful work",
     {{SKYLAKE, "r02c2"}, {INTEL, "topdown-retiring"}, {NEW_ZEN, "rc1"}}},
    {"topdown-bad-spec",
     ROLE(BAD_SPECULATION),
     "slots lost to wrong speculation",
     {{SKYLAKE, "r010e -r02c2 4*r010d"}, {INTEL, "topdown-bad-spec"}, {NEW_ZEN, "r07aa -rc1"}}},
    {"topdown-fe-bound",
     ROLE(FRONT_END),
     "slots for which the front end had nothing",
     {{SKYLAKE, "r019c"},
      {INTEL, "topdown-fe-bound"},
      {NEW_ZEN, "r1000001a0"},
      {V1, "r3e -4*W*r10"},
      {EARLY_N2, "r3e -cycles -W*r10"},
      {NEOVERSE, "r3e -W*r10"}}},
    {"topdown-be-bound",
     ROLE(BACK_END),
     "slots for which the back end had no room",
     {{SKYLAKE, "4*cycles -r019c -r010e -4*r010d"},
      {INTEL, "topdown-be-bound"},
      {NEW_ZEN, "r100001ea0"},
      {V1, "r3d"},
      {NEOVERSE, "r3d -3*W*r10"}}},
    {"topdown-fetch-lat",
     ROLE(FETCH_LATENCY),
     "front-end slots lost waiting for a fetch",
     {{SKYLAKE, "4*r0400019c"},
      {ICE_LAKE, "5*r0500019c -r100d"},
      {INTEL, "topdown-fetch-lat"},
      {ZEN4, "6*r1060001a0"},
      {ZEN5, "8*r1080001a0"}}},
    {"topdown-mem-bound",
     ROLE(MEMORY_BOUND),
     "back-end slots lost waiting for memory",
     {{INTEL, "topdown-mem-bound"}}},
    {"topdown-smt", ROLE(SMT_CONTENTION), "slots given to the sibling thread", {{NEW_ZEN, "r1000060a0"}}},
    {"topdown-mem-stalls",
     ROLE(MEMORY_STALLS),
     "cycles stalled on memory",
     {{SKYLAKE, "r140014a3 r40a6"}, {ICE_LAKE, "r140014a3 r020040a6"}, {NEW_ZEN, "ra2d6"}}},
    {"topdown-be-stalls",
     ROLE(BACK_END_STALLS),
     "cycles stalled in the back end",
     {{SKYLAKE, "r040004a3 r02a6 r40a6"}, {ICE_LAKE, "r040004a3 r02a6 r020040a6"}, {NEW_ZEN, "r02d6"}}},
    {"topdown-two-ports",
     ROLE(TWO_PORT_CYCLES),
     "cycles with two ports in use",
     {{SKYLAKE | ICE_LAKE, "r04a6"}}},
    {"topdown-used-slots",
     ROLE(USED_SLOTS),
     "slots that issued an operation",
     {{EARLY_N2, "W*cycles cycles -r3f"}, {NEOVERSE, "W*cycles -r3f"}}},
    {"topdown-ops-retired", ROLE(OPS_RETIRED), "operations retired", {{NEOVERSE, "r3a"}}},
    {"topdown-ops-issued", ROLE(OPS_ISSUED), "operations issued", {{NEOVERSE, "r3b"}}},
};

/* The rest of PAPI's presets, without their prefix. */
static const char unmatched[] =
    "L2_DCM L2_ICM L3_DCM L3_ICM CA_SNP CA_SHR CA_CLN CA_INV CA_ITV L3_LDM L3_STM BRU_IDL FXU_IDL FPU_IDL "
    "LSU_IDL TLB_DM TLB_IM TLB_TL L1_LDM L1_STM L2_LDM L2_STM BTAC_M PRF_DM L3_DCH TLB_SD CSR_FAL CSR_SUC "
    "CSR_TOT MEM_SCY MEM_RCY MEM_WCY STL_ICY FUL_ICY STL_CCY FUL_CCY HW_INT BR_UCN BR_CN BR_TKN BR_NTK "
    "BR_PRC "
    "FMA_INS TOT_IIS INT_INS FP_INS VEC_INS RES_STL FP_STAL LST_INS SYC_INS L1_DCH L2_DCH L2_DCA L3_DCA "
    "L1_DCR "
    "L2_DCR L3_DCR L1_DCW L2_DCW L3_DCW L1_ICH L2_ICH L3_ICH L1_ICA L2_ICA L3_ICA L1_ICR L2_ICR L3_ICR "
    "L1_ICW "
    "L2_ICW L3_ICW L1_TCH L2_TCH L3_TCH L1_TCA L1_TCR L2_TCR L3_TCR L1_TCW L2_TCW L3_TCW FML_INS FAD_INS "
    "FDV_INS FSQ_INS FNV_INS FP_OPS SP_OPS DP_OPS VEC_SP VEC_DP ";

/* Level 1 is first, so that it shares one group. */
#define LEVEL_1 "slots,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound,"
#define STALLS "topdown-mem-stalls,topdown-be-stalls,"
#define BESIDE_TOPDOWN "cycles,instructions,ref-cycles,l2-hits,l2-misses,l3-misses,branch-misses"

/* The first row that applies is used. */
static const struct {
    const char *name;
    enum tt_pmu_family families;
    const char *list;
} sets[] = {
    {"ipc", ANY, "cycles,instructions"},
    {"cache", ANY, "cache-references,cache-misses,L1-dcache-loads,L1-dcache-load-misses,instructions"},
    {"branch", ANY, "branches,branch-misses,instructions"},
    {"icache", ANY, "L1-icache-loads,L1-icache-load-misses,iTLB-load-misses,instructions,cycles"},
    {"software", ANY, "task-clock,page-faults,context-switches,cpu-migrations"},
    {"topdown", SKYLAKE | ICE_LAKE, LEVEL_1 STALLS "topdown-two-ports,topdown-fetch-lat," BESIDE_TOPDOWN},
    {"topdown", NEW_ZEN, LEVEL_1 "topdown-smt," STALLS "topdown-fetch-lat," BESIDE_TOPDOWN},
    {"topdown", NEOVERSE,
     "slots,topdown-fe-bound,topdown-be-bound,topdown-used-slots,topdown-ops-retired,topdown-ops-issued,"
     "topdown-fetch-lat,topdown-mem-bound," BESIDE_TOPDOWN},
    {"topdown", ANY, LEVEL_1 "topdown-fetch-lat,topdown-mem-bound," BESIDE_TOPDOWN},
};

static void list_unmatched(void (*visit)(void *context, const char *name), void *context) {
    for (const char *at = unmatched; *at; at += strcspn(at, " ") + 1) {
        char name[16] = "PAPI_";
        memcpy(name + strlen(name), at, strcspn(at, " "));
        visit(context, name);
    }
}

static void clear_if_named(void *context, const char *name) {
    const char **wanted = context;
    if (*wanted && tt_parse_is_word(*wanted, name))
        *wanted = NULL;
}

const struct tt_pmu_preset *tt_pmu_preset_find(const char *name) {
    static const struct tt_pmu_preset without_formulas = {.meaning = ""};
    for (size_t i = 0; i < TT_COUNT(presets); i++)
        if (tt_parse_is_word(name, presets[i].name))
            return &presets[i];
    list_unmatched(clear_if_named, &name);
    return name ? NULL : &without_formulas;
}

bool tt_pmu_preset_is_code(const char *name) {
    uint64_t code;
    return tt_parse_u64(name, &code) && (code >> 24 == 0x40 || code >> 8 == 0x800000);
}

const char *tt_pmu_set_find(const char *name, enum tt_pmu_family family) {
    for (size_t i = 0; i < TT_COUNT(sets); i++)
        if (sets[i].families & family && tt_parse_is_word(name, sets[i].name))
            return sets[i].list;
    return NULL;
}

void tt_pmu_preset_list(void (*visit)(void *context, const char *name), void *context) {
    for (size_t i = 0; i < TT_COUNT(sets); i++)
        visit(context, sets[i].name);
    for (size_t i = 0; i < TT_COUNT(presets); i++)
        visit(context, presets[i].name);
    list_unmatched(visit, context);
}
