/* Figures derived from a plan's counts: IPC, miss rates, MPKI and the top-down shares. */
#ifndef TT_PMU_FIGURES_H
#define TT_PMU_FIGURES_H

#include "pmu/plan.h"

enum { TT_PMU_MAX_FIGURES = 32 };

struct tt_pmu_figure {
    const char *name, *unit;
    double value;    /* NaN if something that it needs is missing, or a divisor is 0 */
    uint32_t inputs; /* the counters that it is made from */
};

/* `counts` has NaN for what was not counted. Gives the figures that the plan has the counters for, and all
 * the top-down shares if it has slots, and returns how many. Which they are depends on the plan alone. */
int tt_pmu_figures(const struct tt_pmu_plan *plan, const double *counts, double wall_ns,
                   struct tt_pmu_figure figures[TT_PMU_MAX_FIGURES]);

#endif
