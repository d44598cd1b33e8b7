#include "pmu/schedule.h"

#include <errno.h>

#include "pmu/groups.h"
#include "pmu/refusal.h"
#include "pmu/usage.h"

static bool takes_counters(const struct tt_pmu_counter *counter) {
    return counter->terms[0].event.flags & TT_PMU_CORE;
}

/* One kind of core may lack a generic event that another has, as Intel's small ones lack L1 data misses.
 * Keeps the terms that count, and returns whether there are any. */
static bool keep_kinds_that_count(struct tt_pmu_plan *plan, int index) {
    struct tt_pmu_counter *counter = &plan->counters[index], whole = *counter, kept = whole;
    kept.term_count = 0;
    counter->term_count = 1;
    for (int t = 0; t < whole.term_count; t++) {
        counter->terms[0] = whole.terms[t];
        if (tt_pmu_try(plan, 1u << index) == 0)
            kept.terms[kept.term_count++] = whole.terms[t];
    }
    *counter = kept.term_count ? kept : whole;
    return kept.term_count;
}

/* Its terms are one event, on each kind of core. */
static bool is_spread(const struct tt_pmu_counter *counter, const struct tt_pmu_machine *machine) {
    return counter->term_count > 1 && counter->term_count == machine->core_count &&
           counter->terms[0].event.config >> 32 == machine->cores[0].type;
}

/* Returns 0 if the counter can count by itself, or -errno. */
static int try_alone(struct tt_pmu_plan *plan, int index, const struct tt_pmu_machine *machine) {
    struct tt_pmu_counter *counter = &plan->counters[index];
    int status = tt_pmu_try(plan, 1u << index);
    if (status != 0 && is_spread(counter, machine) && keep_kinds_that_count(plan, index))
        return 0;
    bool is_refused = status == -EACCES || status == -EPERM || status == -ENOSYS || status == -ENODEV;
    counter->from_usage = is_refused && tt_pmu_usage_has(&counter->terms[0].event);
    return counter->from_usage ? 0 : status;
}

/* The first pass that the counter fits in beside those already there, or a new one. */
static int find_pass(const struct tt_pmu_plan *plan, int index, uint32_t hardware) {
    if (!takes_counters(&plan->counters[index]))
        return 0;
    int pass = 0;
    while (pass < plan->pass_count && plan->passes[pass] & hardware &&
           tt_pmu_try(plan, (plan->passes[pass] & hardware) | 1u << index) != 0)
        pass++;
    return pass;
}

void tt_pmu_plan_schedule(struct tt_pmu_plan *plan, const struct tt_pmu_machine *machine) {
    uint32_t hardware = 0;
    for (int i = 0; i < plan->count; i++) {
        struct tt_pmu_counter *counter = &plan->counters[i];
        if (counter->error)
            continue;
        counter->error = -try_alone(plan, i, machine);
        if (counter->error) {
            /* Where sysfs is hidden, the lack of a PMU there proves nothing. */
            uint32_t type;
            bool has_pmu = machine->core_count > 0 || !tt_pmu_machine_type_of(machine, "software", &type);
            tt_pmu_refusal_describe(counter->problem, &counter->terms[0].event, counter->error, has_pmu);
            continue;
        }
        counter->pass = find_pass(plan, i, hardware);
        if (counter->pass == plan->pass_count)
            plan->pass_count++;
        plan->passes[counter->pass] |= 1u << i;
        plan->countable |= 1u << i;
        hardware |= takes_counters(counter) ? 1u << i : 0;
    }
}
