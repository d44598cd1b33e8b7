#include "pmu/schedule.h"

#include <errno.h>

#include "cpu/set.h"
#include "pmu/generic.h"
#include "pmu/groups.h"
#include "pmu/refusal.h"
#include "pmu/terms.h"
#include "pmu/usage.h"

static bool takes_counters(const struct tt_pmu_counter *counter) {
    return counter->terms[0].event.flags & TT_PMU_CORE;
}

/* Moves the caller to the CPUs of one kind that the process may use, if there are any. Its large frame stays
 * off the stack of other machines. */
static __attribute__((noinline)) bool move_to_kind(const struct tt_pmu_machine *machine, int kind,
                                                   const TimeTraceCpuSet *allowed) {
    char list[1024];
    TimeTraceCpuSet of_kind, usable = {0};
    if (tt_pmu_machine_read(machine, machine->cores[kind].name, ".", "cpus", list, sizeof list) <= 0 ||
        TimeTraceCpuSet_parse(&of_kind, list) != 0)
        return false;
    TT_EACH_CPU(cpu, &of_kind)
        if (TimeTraceCpuSet_has(allowed, cpu))
            TimeTraceCpuSet_add(&usable, cpu);
    return TimeTraceCpuSet_count(&usable) > 0 && TimeTraceCpu_restore(&usable) == 0;
}

/* A group shows that it does not fit only on a core of its own kind. */
static int try_everywhere(const struct tt_pmu_plan *plan, uint32_t mask,
                          const struct tt_pmu_machine *machine) {
    TimeTraceCpuSet before, allowed;
    int status = tt_pmu_try(plan, mask);
    if (status != 0 || machine->core_count < 2 || !takes_counters(&plan->counters[__builtin_ctz(mask)]) ||
        TimeTraceCpu_allowed(&allowed) != 0 || TimeTraceCpu_save(&before) != 0)
        return status;
    for (int kind = 0; kind < machine->core_count && status == 0; kind++)
        if (move_to_kind(machine, kind, &allowed))
            status = tt_pmu_try(plan, mask);
    TimeTraceCpu_restore(&before);
    return status;
}

/* In Linux 6.1, Arm's driver refuses a generic event that names a kind of core. Each kind's own PMU has the
 * same event under a name of Arm's. */
static bool use_own_name(struct tt_pmu_event *event, const struct tt_pmu_machine *machine) {
    const char *name = machine->family & TT_PMU_ARM ? tt_pmu_generic_arm_name(event) : NULL;
    for (int i = 0; name && i < machine->core_count; i++) {
        struct tt_pmu_event own;
        if (machine->cores[i].type != event->pmu ||
            !tt_pmu_terms_find(machine, machine->cores[i].name, name, &own))
            continue;
        event->type = own.type;
        event->config = own.config;
        return true;
    }
    return false;
}

/* One kind of core may lack a generic event that another has, as Intel's small ones lack L1 data misses.
 * Keeps the terms that count, and returns whether there are any. */
static bool keep_kinds_that_count(struct tt_pmu_plan *plan, int index, const struct tt_pmu_machine *machine) {
    struct tt_pmu_counter *counter = &plan->counters[index], whole = *counter, kept = whole;
    kept.term_count = 0;
    counter->term_count = 1;
    for (int t = 0; t < whole.term_count; t++) {
        counter->terms[0] = whole.terms[t];
        if (try_everywhere(plan, 1u << index, machine) == 0 ||
            (use_own_name(&counter->terms[0].event, machine) &&
             try_everywhere(plan, 1u << index, machine) == 0))
            kept.terms[kept.term_count++] = counter->terms[0];
    }
    *counter = kept.term_count ? kept : whole;
    return kept.term_count;
}

/* Its terms are one generic event, on one kind of core or on each. */
static bool names_kinds(const struct tt_pmu_counter *counter, const struct tt_pmu_machine *machine) {
    const struct tt_pmu_event *first = &counter->terms[0].event;
    return first->flags & TT_PMU_HYBRID && first->config >> 32 == first->pmu &&
           (counter->term_count == 1 || counter->term_count == machine->core_count);
}

/* Returns 0 if the counter can count by itself, or -errno. */
static int try_alone(struct tt_pmu_plan *plan, int index, const struct tt_pmu_machine *machine) {
    struct tt_pmu_counter *counter = &plan->counters[index];
    int status = try_everywhere(plan, 1u << index, machine);
    if (status != 0 && names_kinds(counter, machine) && keep_kinds_that_count(plan, index, machine))
        return 0;
    bool is_refused = status == -EACCES || status == -EPERM || status == -ENOSYS || status == -ENODEV;
    counter->from_usage = is_refused && tt_pmu_usage_has(&counter->terms[0].event);
    return counter->from_usage ? 0 : status;
}

/* The first pass that the counter fits in beside those already there, or a new one. */
static int find_pass(const struct tt_pmu_plan *plan, int index, uint32_t hardware,
                     const struct tt_pmu_machine *machine) {
    if (!takes_counters(&plan->counters[index]))
        return 0;
    int pass = 0;
    while (pass < plan->pass_count && plan->passes[pass] & hardware &&
           try_everywhere(plan, (plan->passes[pass] & hardware) | 1u << index, machine) != 0)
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
        counter->pass = find_pass(plan, i, hardware, machine);
        if (counter->pass == plan->pass_count)
            plan->pass_count++;
        plan->passes[counter->pass] |= 1u << i;
        plan->countable |= 1u << i;
        hardware |= takes_counters(counter) ? 1u << i : 0;
    }
}
