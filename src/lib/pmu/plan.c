#include "pmu/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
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

int tt_pmu_plan_find(const struct tt_pmu_plan *plan, const char *label) {
    for (int i = 0; i < plan->count; i++)
        if (strcmp(plan->counters[i].label, label) == 0)
            return i;
    return -1;
}

bool tt_pmu_plan_next_problem(const struct tt_pmu_plan *plan, uint32_t *left,
                              char sentence[TT_PMU_SENTENCE_SIZE]) {
    enum { ROOM_FOR_LABELS = TT_PMU_SENTENCE_SIZE - TT_PMU_PROBLEM_SIZE - TT_PMU_LABEL_SIZE - 32 };
    const char *problem = NULL;
    char *end = sentence;
    int unnamed = 0;
    for (int i = 0; i < plan->count; i++) {
        const struct tt_pmu_counter *counter = &plan->counters[i];
        if (!(*left >> i & 1) || !counter->error || (problem && strcmp(problem, counter->problem) != 0))
            continue;
        if (end - sentence < ROOM_FOR_LABELS)
            end = stpcpy(stpcpy(stpcpy(end, problem ? ", \"" : "cannot count \""), counter->label), "\"");
        else
            unnamed++;
        problem = counter->problem;
        *left &= ~(1u << i);
    }
    if (!problem)
        return false;
    if (unnamed)
        end += snprintf(end, 24, " and %d more", unnamed);
    stpcpy(stpcpy(end, ": "), problem);
    return true;
}

void tt_pmu_plan_warn(const struct tt_pmu_plan *plan) {
    char sentence[TT_PMU_SENTENCE_SIZE];
    for (uint32_t left = UINT32_MAX; tt_pmu_plan_next_problem(plan, &left, sentence);)
        tt_warn("%s", sentence);
}
