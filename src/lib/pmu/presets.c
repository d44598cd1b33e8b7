#include "pmu/presets.h"

#include "base/array.h"
#include "base/parse.h"
#include "pmu/papi.h"
#include "pmu/shorthand.h"

/* An Arm core counts 0 for a raw code that it lacks, but sysfs names only the events that it has. */
static const struct tt_pmu_preset presets[] = {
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
    /* The kernel's top-down events are in a group apart, so their corrections are counters of their own. */
    {"topdown-dropped",
     ROLE(DROPPED_SLOTS),
     "front-end slots whose operations were dropped",
     {{ICE_LAKE, "r100d"}, {GOLDEN_COVE, "r10ad"}}},
    {"topdown-clears",
     ROLE(CLEARED_SLOTS),
     "back-end slots that a clear of the pipeline took",
     {{ICE_LAKE, "5*r0104010d"}}},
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
    {"topdown", GOLDEN_COVE, LEVEL_1 "topdown-fetch-lat,topdown-mem-bound,topdown-dropped," BESIDE_TOPDOWN},
    {"topdown", ICE_LAKE,
     LEVEL_1 "topdown-dropped,topdown-clears," STALLS "topdown-two-ports,topdown-fetch-lat," BESIDE_TOPDOWN},
    {"topdown", SKYLAKE, LEVEL_1 STALLS "topdown-two-ports,topdown-fetch-lat," BESIDE_TOPDOWN},
    {"topdown", NEW_ZEN, LEVEL_1 "topdown-smt," STALLS "topdown-fetch-lat," BESIDE_TOPDOWN},
    {"topdown", NEOVERSE,
     "slots,topdown-fe-bound,topdown-be-bound,topdown-used-slots,topdown-ops-retired,topdown-ops-issued,"
     "topdown-fetch-lat,topdown-mem-bound," BESIDE_TOPDOWN},
    {"topdown", ANY, LEVEL_1 "topdown-fetch-lat,topdown-mem-bound," BESIDE_TOPDOWN},
};

static void clear_if_named(void *context, const char *name) {
    const char **wanted = context;
    if (*wanted && tt_parse_is_word(*wanted, name))
        *wanted = NULL;
}

const struct tt_pmu_preset *tt_pmu_preset_find(const char *name, enum tt_pmu_family family) {
    static const struct tt_pmu_preset without_formulas = {.meaning = ""};
    const struct tt_pmu_preset *found = NULL;
    for (size_t i = 0; i < TT_COUNT(presets); i++)
        if (tt_parse_is_word(name, presets[i].name))
            return &presets[i];
    for (size_t i = 0; i < tt_pmu_papi_preset_count; i++) {
        const struct tt_pmu_preset *row = &tt_pmu_papi_presets[i];
        if (tt_parse_is_word(name, row->name) && (!found || tt_pmu_preset_formula(row, family)))
            found = row;
    }
    if (found)
        return found;
    tt_pmu_papi_list_unmatched(clear_if_named, &name);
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
    for (size_t i = 0; i < tt_pmu_papi_preset_count; i++)
        visit(context, tt_pmu_papi_presets[i].name);
    tt_pmu_papi_list_unmatched(visit, context);
}
