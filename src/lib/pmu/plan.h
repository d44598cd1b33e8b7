/* A plan: a list of counters, parsed, encoded for this CPU, tried, and split into passes that fit the PMU.
 * It never changes once made, so any number of threads and signal handlers may use it. */
#ifndef TT_PMU_PLAN_H
#define TT_PMU_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TT_PMU_MAX_COUNTERS = 32,
    TT_PMU_MAX_TERMS = 6,
    TT_PMU_LABEL_SIZE = 128,
    TT_PMU_PROBLEM_SIZE = 256,
    TT_PMU_MAX_LIST_SIZE = 65536, /* of a list, and of each file */
    TT_PMU_MAX_NAMES = 1024,      /* repeats included */
    TT_PMU_MAX_FILE_DEPTH = 4,
};

enum tt_pmu_event_flag {
    TT_PMU_USER = 1,
    TT_PMU_KERNEL = 2,
    TT_PMU_HYPERVISOR = 4,
    TT_PMU_LEVELS = 7,
    TT_PMU_CORE = 8,    /* it takes one of a core's hardware counters */
    TT_PMU_HYBRID = 16, /* it counts on one kind of core only */
    TT_PMU_SLOTS = 32,  /* Intel's slots, or a top-down event that must be in a group led by it */
};

/* The kernel's code for Intel's slots, on every CPU that has it. */
enum { TT_PMU_SLOTS_CONFIG = 0x400 };

/* What perf_event_open is asked for. */
struct tt_pmu_event {
    uint32_t type;
    uint32_t pmu; /* events can share a group if this and TT_PMU_SLOTS are equal */
    uint64_t config, config1, config2;
    uint32_t flags;
};

static inline bool tt_pmu_event_equals(const struct tt_pmu_event *a, const struct tt_pmu_event *b) {
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && a->flags == b->flags;
}

struct tt_pmu_term {
    struct tt_pmu_event event;
    int weight;
};

/* What a counter stands for in derived figures, whatever its label. */
enum tt_pmu_role {
    TT_PMU_ROLE_NONE,
    TT_PMU_ROLE_CYCLES,
    TT_PMU_ROLE_INSTRUCTIONS,
    TT_PMU_ROLE_TASK_CLOCK,
    TT_PMU_ROLE_CACHE_ACCESSES,
    TT_PMU_ROLE_CACHE_MISSES,
    TT_PMU_ROLE_BRANCHES,
    TT_PMU_ROLE_BRANCH_MISSES,
    TT_PMU_ROLE_L1D_ACCESSES,
    TT_PMU_ROLE_L1D_MISSES,
    TT_PMU_ROLE_L1I_ACCESSES,
    TT_PMU_ROLE_L1I_MISSES,
    TT_PMU_ROLE_LLC_ACCESSES,
    TT_PMU_ROLE_LLC_MISSES,
    TT_PMU_ROLE_DTLB_ACCESSES,
    TT_PMU_ROLE_L2_DTLB_ACCESSES,
    TT_PMU_ROLE_DTLB_MISSES,
    TT_PMU_ROLE_ITLB_MISSES,
    TT_PMU_ROLE_L2_HITS,
    TT_PMU_ROLE_L2_MISSES,
    TT_PMU_ROLE_L3_MISSES,
    TT_PMU_ROLE_SLOTS,
    TT_PMU_ROLE_RETIRING,
    TT_PMU_ROLE_BAD_SPECULATION,
    TT_PMU_ROLE_FRONT_END,
    TT_PMU_ROLE_BACK_END,
    TT_PMU_ROLE_FETCH_LATENCY,
    TT_PMU_ROLE_MEMORY_BOUND,
    TT_PMU_ROLE_SMT_CONTENTION,
    TT_PMU_ROLE_MEMORY_STALLS,
    TT_PMU_ROLE_BACK_END_STALLS,
    TT_PMU_ROLE_TWO_PORT_CYCLES,
    TT_PMU_ROLE_USED_SLOTS,
    TT_PMU_ROLE_OPS_RETIRED,
    TT_PMU_ROLE_OPS_ISSUED,
    TT_PMU_ROLE_DROPPED_SLOTS,
    TT_PMU_ROLE_CLEARED_SLOTS,
    TT_PMU_ROLE_COUNT,
};

/* One value: the weighted sum of its terms. */
struct tt_pmu_counter {
    char label[TT_PMU_LABEL_SIZE]; /* unique in the plan; the user's text, unescaped */
    /* If it cannot count, the cause and the remedy, to follow `cannot count "LABEL": `. Else "". */
    char problem[TT_PMU_PROBLEM_SIZE];
    int error;           /* 0, or the errno behind the problem */
    const char *meaning; /* on this CPU; may be "" */
    enum tt_pmu_role role;
    int pass;
    bool from_usage; /* perf refuses it, so it comes from the kernel's accounting of the thread */
    int term_count;  /* 0 if this CPU has no such event */
    struct tt_pmu_term terms[TT_PMU_MAX_TERMS];
};

/* In every mask, bit i stands for counters[i]. */
struct tt_pmu_plan {
    int count;
    uint32_t countable; /* those with no problem */
    /* The countable ones, divided so that each pass fits the PMU at once. Software counters are in the first.
     * A reader of several passes is multiplexed. */
    int pass_count;
    uint32_t passes[TT_PMU_MAX_COUNTERS];
    struct tt_pmu_counter counters[TT_PMU_MAX_COUNTERS];
};

/* Returns the index of the counter with this label, or -1. */
int tt_pmu_plan_find(const struct tt_pmu_plan *plan, const char *label);

/* Writes `cannot count "a", "b": cause; remedy` for the first counter in *left that has a problem and all
 * that share it, and takes them out of *left. Returns false if there is none. Start with *left = UINT32_MAX.
 * Safe in a signal handler. */
enum { TT_PMU_SENTENCE_SIZE = 768 };
bool tt_pmu_plan_next_problem(const struct tt_pmu_plan *plan, uint32_t *left,
                              char sentence[TT_PMU_SENTENCE_SIZE]);

/* Writes each of those sentences on stderr. */
void tt_pmu_plan_warn(const struct tt_pmu_plan *plan);

/* Loops over the set bits of a mask, lowest first. */
#define TT_PMU_EACH(index, mask)                \
    for (uint32_t index##_left = (mask), index; \
         index##_left && ((index) = __builtin_ctz(index##_left), true); index##_left &= index##_left - 1)

#endif
