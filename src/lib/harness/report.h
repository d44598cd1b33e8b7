/* What is reported, and what the writers of a table, CSV and JSON share. */
#ifndef TT_HARNESS_REPORT_H
#define TT_HARNESS_REPORT_H

#include "base/intern.h"
#include "base/table.h"
#include "harness/case.h"
#include "pmu/plan.h"

struct tt_bench_report {
    const struct tt_bench_case *cases; /* for a table, those of one run */
    size_t count;
    const struct tt_pmu_plan *plan; /* or NULL */
    const char *program;
};

/* The writers leave any failure in output->status. */
void tt_bench_write_text(const struct tt_bench_report *report, struct tt_output *output);
void tt_bench_write_csv(const struct tt_bench_report *report, struct tt_output *output);
void tt_bench_write_json(const struct tt_bench_report *report, struct tt_output *output);

static inline int tt_bench_report_counters(const struct tt_bench_report *report) {
    return report->plan ? report->plan->count : 0;
}

/* The names of all the cases' parameters, in order of first use. Release with tt_intern_free(). */
struct tt_intern tt_bench_report_parameters(const struct tt_bench_report *report, struct tt_output *output);

#endif
