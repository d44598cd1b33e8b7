/* What this machine lets a program count, and why not. */
#ifndef TT_PMU_ACCESS_H
#define TT_PMU_ACCESS_H

#include "pmu/plan.h"

struct tt_pmu_ability {
    bool works;
    char cause[TT_PMU_PROBLEM_SIZE];  /* "" if it works */
    char remedy[TT_PMU_PROBLEM_SIZE]; /* "run `COMMAND`" or other advice; "" if there is none */
};

struct tt_pmu_access {
    struct tt_pmu_ability software;   /* perf_event_open, for page faults and the like */
    struct tt_pmu_ability hardware;   /* cycles and instructions */
    struct tt_pmu_ability user_reads; /* reading those with no system call */
};

/* Finds out by trying. */
void tt_pmu_access_check(struct tt_pmu_access *access);

#endif
