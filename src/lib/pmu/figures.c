#include "pmu/figures.h"

#include <math.h>

#include "base/array.h"

#define ROLE(name) TT_PMU_ROLE_##name

/* Gathers the counts for one figure. */
struct inputs {
    const struct tt_pmu_plan *plan;
    const double *counts;
    double wall_ns;
    uint32_t used;
    uint32_t levels; /* of the first: a ratio of a count in the kernel to one outside it would mislead */
    bool is_lacking;
};

static int find(const struct inputs *in, enum tt_pmu_role role) {
    for (int i = 0; i < in->plan->count; i++) {
        const struct tt_pmu_counter *counter = &in->plan->counters[i];
        uint32_t levels = counter->terms[0].event.flags & (TT_PMU_USER | TT_PMU_KERNEL);
        if (counter->role == role &&
            (!in->levels || !levels || levels == in->levels || role == ROLE(TASK_CLOCK)))
            return i;
    }
    return -1;
}

static bool has(const struct inputs *in, enum tt_pmu_role role) {
    return find(in, role) >= 0;
}

static double get(struct inputs *in, enum tt_pmu_role role) {
    int index = find(in, role);
    if (index < 0) {
        in->is_lacking = true;
        return NAN;
    }
    if (!in->levels)
        in->levels = in->plan->counters[index].terms[0].event.flags & (TT_PMU_USER | TT_PMU_KERNEL);
    in->used |= 1u << index;
    return in->counts[index];
}

static double divide(double above, double below) {
    return below > 0 ? above / below : NAN;
}

static double ratio(struct inputs *in, enum tt_pmu_role above, enum tt_pmu_role below) {
    double count = get(in, above);
    return divide(count, get(in, below));
}

static double gigahertz(struct inputs *in) {
    double cycles = get(in, ROLE(CYCLES));
    return divide(cycles, has(in, ROLE(TASK_CLOCK)) ? get(in, ROLE(TASK_CLOCK)) : in->wall_ns);
}

static double l2_miss_rate(struct inputs *in) {
    double misses = get(in, ROLE(L2_MISSES));
    return divide(misses, misses + get(in, ROLE(L2_HITS)));
}

static double retiring(struct inputs *in) {
    if (has(in, ROLE(RETIRING)))
        return ratio(in, ROLE(RETIRING), ROLE(SLOTS));
    return ratio(in, ROLE(OPS_RETIRED), ROLE(OPS_ISSUED)) * ratio(in, ROLE(USED_SLOTS), ROLE(SLOTS));
}

static double share_if_listed(struct inputs *in, enum tt_pmu_role role) {
    return has(in, role) ? ratio(in, role, ROLE(SLOTS)) : 0;
}

static double front_end(struct inputs *in) {
    double share = ratio(in, ROLE(FRONT_END), ROLE(SLOTS));
    return share - share_if_listed(in, ROLE(DROPPED_SLOTS));
}

static double back_end(struct inputs *in) {
    double share = ratio(in, ROLE(BACK_END), ROLE(SLOTS));
    return share + share_if_listed(in, ROLE(CLEARED_SLOTS));
}

/* A formula of ours has its correction in it; the kernel's event lacks it. */
static double fetch_latency(struct inputs *in) {
    double share = ratio(in, ROLE(FETCH_LATENCY), ROLE(SLOTS));
    int index = find(in, ROLE(FETCH_LATENCY));
    bool is_kernels = index >= 0 && in->plan->counters[index].terms[0].event.flags & TT_PMU_SLOTS;
    return is_kernels ? share - share_if_listed(in, ROLE(DROPPED_SLOTS)) : share;
}

/* Where the other shares are corrected, this one is what they leave. */
static double bad_speculation(struct inputs *in) {
    if (has(in, ROLE(BAD_SPECULATION)) && !has(in, ROLE(DROPPED_SLOTS)))
        return ratio(in, ROLE(BAD_SPECULATION), ROLE(SLOTS));
    return 1 - retiring(in) - front_end(in) - back_end(in);
}

/* Without a count of its own, it is the part of the back end's share that memory's stalls make up. */
static double memory_bound(struct inputs *in) {
    if (!has(in, ROLE(MEMORY_STALLS)))
        return ratio(in, ROLE(MEMORY_BOUND), ROLE(SLOTS));
    double share = back_end(in), stalls = get(in, ROLE(BACK_END_STALLS));
    if (has(in, ROLE(TWO_PORT_CYCLES)))
        stalls += retiring(in) * get(in, ROLE(TWO_PORT_CYCLES));
    return share * divide(get(in, ROLE(MEMORY_STALLS)), stalls);
}

enum kind { PLAIN, PERCENT, PER_THOUSAND, SHARE };

#define MISSES(name, what, of) \
    {name "-miss-rate", PERCENT, ROLE(what##_MISSES), ROLE(of), NULL}, MPKI(name, what)
#define MPKI(name, what) \
    { name "-MPKI", PER_THOUSAND, ROLE(what##_MISSES), ROLE(INSTRUCTIONS), NULL }

static const struct recipe {
    const char *name;
    enum kind kind;
    enum tt_pmu_role above, below;
    double (*compute)(struct inputs *in); /* in place of the ratio */
} recipes[] = {
    {"IPC", PLAIN, ROLE(INSTRUCTIONS), ROLE(CYCLES), NULL},
    {"CPI", PLAIN, ROLE(CYCLES), ROLE(INSTRUCTIONS), NULL},
    {"GHz", PLAIN, 0, 0, gigahertz},
    MISSES("cache", CACHE, CACHE_ACCESSES),
    MISSES("branch", BRANCH, BRANCHES),
    MISSES("L1-dcache", L1D, L1D_ACCESSES),
    MISSES("L1-icache", L1I, L1I_ACCESSES),
    MISSES("LLC", LLC, LLC_ACCESSES),
    MISSES("dTLB", DTLB, DTLB_ACCESSES),
    {"L2-dTLB-miss-rate", PERCENT, ROLE(DTLB_MISSES), ROLE(L2_DTLB_ACCESSES), NULL},
    MPKI("iTLB", ITLB),
    {"L2-miss-rate", PERCENT, 0, 0, l2_miss_rate},
    MPKI("L2", L2),
    MPKI("L3", L3),
    {"retiring", SHARE, 0, 0, retiring},
    {"bad-speculation", SHARE, 0, 0, bad_speculation},
    {"front-end-bound", SHARE, 0, 0, front_end},
    {"back-end-bound", SHARE, 0, 0, back_end},
    {"SMT-contention", PERCENT, ROLE(SMT_CONTENTION), ROLE(SLOTS), NULL},
    {"fetch-latency", SHARE, 0, 0, fetch_latency},
    {"memory-bound", SHARE, 0, 0, memory_bound},
};
_Static_assert(TT_COUNT(recipes) <= TT_PMU_MAX_FIGURES, "every figure must fit");

int tt_pmu_figures(const struct tt_pmu_plan *plan, const double *counts, double wall_ns,
                   struct tt_pmu_figure figures[TT_PMU_MAX_FIGURES]) {
    static const double factors[] = {[PLAIN] = 1, [PERCENT] = 100, [PER_THOUSAND] = 1000, [SHARE] = 100};
    int count = 0;
    for (const struct recipe *recipe = recipes; recipe < recipes + TT_COUNT(recipes); recipe++) {
        struct inputs in = {.plan = plan, .counts = counts, .wall_ns = wall_ns};
        bool is_expected = recipe->kind == SHARE && has(&in, ROLE(SLOTS));
        double value = recipe->compute ? recipe->compute(&in) : ratio(&in, recipe->above, recipe->below);
        if (in.is_lacking && !is_expected)
            continue;
        /* Counts from different groups can overshoot a little. */
        if (recipe->kind == SHARE)
            value = value < 0 ? 0 : value > 1 ? 1 : value;
        figures[count++] = (struct tt_pmu_figure){recipe->name, factors[recipe->kind] == 100 ? "%" : "",
                                                  value * factors[recipe->kind], in.used};
    }
    return count;
}
