#include "pmu/generic.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/parse.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name, "PERF_COUNT_HW_" #name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name, "PERF_COUNT_SW_" #name

static const struct {
    uint32_t type, config;
    const char *constant, *name, *alias;
    enum tt_pmu_role role;
    const char *meaning;
} events[] = {
    {HARDWARE(CPU_CYCLES), "cycles", "cpu-cycles", TT_PMU_ROLE_CYCLES, "core cycles"},
    {HARDWARE(INSTRUCTIONS), "instructions", NULL, TT_PMU_ROLE_INSTRUCTIONS, "instructions retired"},
    {HARDWARE(CACHE_REFERENCES), "cache-references", NULL, TT_PMU_ROLE_CACHE_ACCESSES, "cache accesses"},
    {HARDWARE(CACHE_MISSES), "cache-misses", NULL, TT_PMU_ROLE_CACHE_MISSES, "cache misses"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "branches", "branch-instructions", TT_PMU_ROLE_BRANCHES, "branches"},
    {HARDWARE(BRANCH_MISSES), "branch-misses", NULL, TT_PMU_ROLE_BRANCH_MISSES, "mispredicted branches"},
    {HARDWARE(BUS_CYCLES), "bus-cycles", NULL, 0, "bus cycles"},
    {HARDWARE(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend", 0,
     "cycles with the front end stalled"},
    {HARDWARE(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend", 0,
     "cycles with the back end stalled"},
    {HARDWARE(REF_CPU_CYCLES), "ref-cycles", NULL, 0, "cycles at the nominal frequency"},
    {SOFTWARE(CPU_CLOCK), "cpu-clock", NULL, 0, "nanoseconds on a CPU"},
    {SOFTWARE(TASK_CLOCK), "task-clock", NULL, TT_PMU_ROLE_TASK_CLOCK, "nanoseconds on a CPU"},
    {SOFTWARE(PAGE_FAULTS), "page-faults", "faults", 0, "page faults"},
    {SOFTWARE(CONTEXT_SWITCHES), "context-switches", "cs", 0, "times that the thread left its CPU"},
    {SOFTWARE(CPU_MIGRATIONS), "cpu-migrations", "migrations", 0, "moves to another CPU"},
    {SOFTWARE(PAGE_FAULTS_MIN), "minor-faults", NULL, 0, "page faults served from memory"},
    {SOFTWARE(PAGE_FAULTS_MAJ), "major-faults", NULL, 0, "page faults that waited for storage"},
    {SOFTWARE(ALIGNMENT_FAULTS), "alignment-faults", NULL, 0, "unaligned accesses that the kernel fixed"},
    {SOFTWARE(EMULATION_FAULTS), "emulation-faults", NULL, 0, "instructions that the kernel emulated"},
    {SOFTWARE(DUMMY), "dummy", NULL, 0, "nothing"},
    {PERF_TYPE_SOFTWARE, 10, "PERF_COUNT_SW_BPF_OUTPUT", "bpf-output", NULL, 0, "output of BPF programs"},
    {PERF_TYPE_SOFTWARE, TT_PMU_CGROUP_SWITCHES, "PERF_COUNT_SW_CGROUP_SWITCHES", "cgroup-switches", NULL, 0,
     "switches to another cgroup's task"},
};

/* These two stand for another level of cache with each vendor. */
static const struct {
    enum tt_pmu_family families;
    const char *references, *misses;
} cache_levels[] = {
    {TT_PMU_INTEL, "last-level cache accesses", "last-level cache misses"},
    {TT_PMU_ZEN, "L2 cache accesses", "L2 cache misses"},
    {TT_PMU_ARM, "L1 data cache accesses", "L1 data cache misses"},
};

/* On Zen the kernel maps these to the second level of the TLBs. */
static const struct {
    uint64_t config;
    enum tt_pmu_role role;
    const char *meaning;
} zen_tlbs[] = {
    {PERF_COUNT_HW_CACHE_DTLB, TT_PMU_ROLE_L2_DTLB_ACCESSES, "L2 data TLB accesses, which are L1 misses"},
    {PERF_COUNT_HW_CACHE_DTLB | 1 << 16, TT_PMU_ROLE_DTLB_MISSES, "L2 data TLB misses"},
    {PERF_COUNT_HW_CACHE_ITLB, 0, "L2 instruction TLB hits"},
    {PERF_COUNT_HW_CACHE_ITLB | 1 << 16, TT_PMU_ROLE_ITLB_MISSES, "L2 instruction TLB misses"},
};

/* What Arm's driver maps each generic event to, by its name in sysfs. */
static const struct {
    const char *generic, *own;
} arm_names[] = {
    {"cycles", "cpu_cycles"},
    {"instructions", "inst_retired"},
    {"cache-references", "l1d_cache"},
    {"cache-misses", "l1d_cache_refill"},
    {"branches", "br_retired"},
    {"branch-misses", "br_mis_pred"},
    {"bus-cycles", "bus_cycles"},
    {"stalled-cycles-frontend", "stall_frontend"},
    {"stalled-cycles-backend", "stall_backend"},
    {"L1-dcache-loads", "l1d_cache"},
    {"L1-dcache-load-misses", "l1d_cache_refill"},
    {"L1-icache-loads", "l1i_cache"},
    {"L1-icache-load-misses", "l1i_cache_refill"},
    {"dTLB-loads", "l1d_tlb"},
    {"dTLB-load-misses", "l1d_tlb_refill"},
    {"iTLB-loads", "l1i_tlb"},
    {"iTLB-load-misses", "l1i_tlb_refill"},
    {"LLC-loads", "ll_cache_rd"},
    {"LLC-load-misses", "ll_cache_miss_rd"},
    {"branch-loads", "br_pred"},
    {"branch-load-misses", "br_mis_pred"},
};

/* Indexed by the kernel's numbers. */
static const struct {
    const char *constant, *name;
    enum tt_pmu_role read_roles[2];
    const char *meanings[2];
} caches[] = {
    {"L1D",
     "L1-dcache",
     {TT_PMU_ROLE_L1D_ACCESSES, TT_PMU_ROLE_L1D_MISSES},
     {"L1 data cache accesses", "L1 data cache misses"}},
    {"L1I",
     "L1-icache",
     {TT_PMU_ROLE_L1I_ACCESSES, TT_PMU_ROLE_L1I_MISSES},
     {"L1 instruction cache accesses", "L1 instruction cache misses"}},
    {"LL",
     "LLC",
     {TT_PMU_ROLE_LLC_ACCESSES, TT_PMU_ROLE_LLC_MISSES},
     {"last-level cache accesses", "last-level cache misses"}},
    {"DTLB",
     "dTLB",
     {TT_PMU_ROLE_DTLB_ACCESSES, TT_PMU_ROLE_DTLB_MISSES},
     {"data TLB accesses", "data TLB misses"}},
    {"ITLB", "iTLB", {0, TT_PMU_ROLE_ITLB_MISSES}, {"instruction TLB accesses", "instruction TLB misses"}},
    {"BPU", "branch", {0, 0}, {"branch predictions", "wrong branch predictions"}},
    {"NODE", "node", {0, 0}, {"memory accesses", "accesses to another node's memory"}},
};

static const struct {
    const char *constant, *one, *many;
} operations[] = {
    {"READ", "load", "loads"}, {"WRITE", "store", "stores"}, {"PREFETCH", "prefetch", "prefetches"}};

typedef bool visitor(void *context, const char *name, uint32_t type, uint64_t config);

static bool visit_cache_names(visitor *visit, void *context, size_t cache, size_t operation) {
    const char *name = caches[cache].name, *one = operations[operation].one,
               *many = operations[operation].many;
    const struct {
        const char *before, *first, *between, *second, *after;
        uint64_t is_miss;
    } spellings[] = {
        {"", name, "-", many, "", 0},
        {"", name, "-", one, "-misses", 1},
        {"PERF_COUNT_HW_CACHE_", caches[cache].constant, "_", operations[operation].constant, "_ACCESS", 0},
        {"PERF_COUNT_HW_CACHE_", caches[cache].constant, "_", operations[operation].constant, "_MISS", 1},
        {"", name, "-", one, "", 0},
        {"", name, "-", many, "-misses", 1},
        {"", name, "-", one, "-miss", 1},
        {"", name, "-", operation ? one : "misses", "", !operation},
    };
    for (size_t i = 0; i < TT_COUNT(spellings); i++) {
        char text[TT_PMU_NAME_SIZE], *end = stpcpy(stpcpy(text, spellings[i].before), spellings[i].first);
        stpcpy(stpcpy(stpcpy(end, spellings[i].between), spellings[i].second), spellings[i].after);
        if (visit(context, text, PERF_TYPE_HW_CACHE, cache | operation << 8 | spellings[i].is_miss << 16))
            return true;
    }
    return false;
}

/* Stops when `visit` returns true. */
static bool visit_names(visitor *visit, void *context) {
    for (size_t i = 0; i < TT_COUNT(events); i++) {
        const char *names[] = {events[i].name, events[i].constant, events[i].alias};
        for (size_t n = 0; n < TT_COUNT(names); n++)
            if (names[n] && visit(context, names[n], events[i].type, events[i].config))
                return true;
    }
    for (size_t cache = 0; cache < TT_COUNT(caches); cache++)
        for (size_t operation = 0; operation < TT_COUNT(operations); operation++)
            if (visit_cache_names(visit, context, cache, operation))
                return true;
    return false;
}

struct search {
    const char *name;
    struct tt_pmu_event *event;
};

static bool take_if_wanted(void *context, const char *name, uint32_t type, uint64_t config) {
    const struct search *search = context;
    if (!tt_parse_is_word(search->name, name))
        return false;
    search->event->type = type;
    search->event->config = config;
    return true;
}

bool tt_pmu_generic_find(const char *name, struct tt_pmu_event *event) {
    return visit_names(take_if_wanted, &(struct search){name, event});
}

struct listing {
    void (*visit)(void *context, const char *name);
    void *context;
};

static bool pass_on(void *context, const char *name, uint32_t type, uint64_t config) {
    const struct listing *listing = context;
    (void)type, (void)config;
    listing->visit(listing->context, name);
    return false;
}

void tt_pmu_generic_list(void (*visit)(void *context, const char *name), void *context) {
    visit_names(pass_on, &(struct listing){visit, context});
}

void tt_pmu_generic_explain(const struct tt_pmu_event *event, enum tt_pmu_family family,
                            struct tt_pmu_counter *counter) {
    uint64_t cache = event->config & 0xff, operation = event->config >> 8 & 0xff,
             result = event->config >> 16;
    if (event->type == PERF_TYPE_HW_CACHE && cache < TT_COUNT(caches) && result < 2) {
        counter->role = operation == PERF_COUNT_HW_CACHE_OP_READ ? caches[cache].read_roles[result] : 0;
        counter->meaning = caches[cache].meanings[result];
    }
    for (size_t i = 0; i < TT_COUNT(events); i++) {
        if (events[i].type == event->type && events[i].config == event->config) {
            counter->role = events[i].role;
            counter->meaning = events[i].meaning;
        }
    }
    for (size_t i = 0; i < TT_COUNT(zen_tlbs); i++) {
        if (family & TT_PMU_ZEN && event->type == PERF_TYPE_HW_CACHE && event->config == zen_tlbs[i].config) {
            counter->role = zen_tlbs[i].role;
            counter->meaning = zen_tlbs[i].meaning;
        }
    }
    for (size_t i = 0; i < TT_COUNT(cache_levels); i++) {
        if (cache_levels[i].families & family && counter->role == TT_PMU_ROLE_CACHE_ACCESSES)
            counter->meaning = cache_levels[i].references;
        if (cache_levels[i].families & family && counter->role == TT_PMU_ROLE_CACHE_MISSES)
            counter->meaning = cache_levels[i].misses;
    }
}

const char *tt_pmu_generic_arm_name(const struct tt_pmu_event *event) {
    for (size_t i = 0; i < TT_COUNT(arm_names); i++) {
        struct tt_pmu_event generic = {0};
        if (tt_pmu_generic_find(arm_names[i].generic, &generic) && generic.type == event->type &&
            generic.config == (uint32_t)event->config)
            return arm_names[i].own;
    }
    return NULL;
}
