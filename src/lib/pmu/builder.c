#include "pmu/builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/shield.h"
#include "pmu/list.h"
#include "pmu/schedule.h"

#define USUAL_EVENTS "cycles,instructions,branch-misses,cache-misses,task-clock,page-faults,context-switches"

static void drop_uncountable(struct tt_pmu_plan *plan) {
    uint32_t countable = plan->countable;
    plan->count = 0;
    plan->countable = 0;
    memset(plan->passes, 0, sizeof plan->passes);
    TT_PMU_EACH(i, countable) {
        plan->passes[plan->counters[i].pass] |= 1u << plan->count;
        plan->countable |= 1u << plan->count;
        memmove(&plan->counters[plan->count++], &plan->counters[i], sizeof *plan->counters);
    }
}

static bool is_blank(const char *list) {
    return !list || !list[strspn(list, " \t\r\n")];
}

static const struct variable {
    const char *name, *prefix;
} variables[] = {{"TIMETRACE_COUNTERS", ""}, {"KPROF_COUNTER_FILE", "@"}, {"KPROF_COUNTER_CONF", ""}};

static const struct variable *find_variable(void) {
    for (size_t i = 0; i < TT_COUNT(variables); i++)
        if (!is_blank(secure_getenv(variables[i].name)))
            return &variables[i];
    return NULL;
}

bool tt_pmu_plan_has_variable(void) {
    return find_variable() != NULL;
}

static int parse_variable(struct tt_pmu_plan *plan, const struct tt_pmu_machine *machine,
                          const struct variable *variable) {
    char *list;
    if (asprintf(&list, "%s%s", variable->prefix, secure_getenv(variable->name)) < 0)
        return tt_error_no_memory();
    int status = tt_pmu_plan_parse(plan, machine, list, variable->name);
    free(list);
    return status;
}

int tt_pmu_plan_create(struct tt_pmu_plan **result, const char *list) {
    TT_HOLD_CANCELLATION();
    struct tt_pmu_plan *plan = calloc(1, sizeof *plan);
    *result = NULL;
    if (!plan)
        return tt_error_no_memory();
    int saved_errno = errno;
    struct tt_pmu_machine machine;
    tt_pmu_machine_detect(&machine, "");
    const struct variable *variable = is_blank(list) ? find_variable() : NULL;
    bool is_default = is_blank(list) && !variable;
    int status = variable ? parse_variable(plan, &machine, variable)
                          : tt_pmu_plan_parse(plan, &machine, is_default ? USUAL_EVENTS : list, NULL);
    if (status == 0) {
        tt_pmu_plan_schedule(plan, &machine);
        if (is_default && plan->countable)
            drop_uncountable(plan);
        *result = plan;
    } else {
        free(plan);
    }
    errno = saved_errno;
    return status;
}
