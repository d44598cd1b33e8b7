#include "pmu/plan.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/warn.h"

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
