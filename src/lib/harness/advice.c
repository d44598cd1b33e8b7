#include "harness/advice.h"

#include "base/error.h"
#include "base/number.h"
#include "base/terminal.h"
#include "base/warn.h"

enum { UNSTABLE = TT_BENCH_DOUBTS, SKEWED, TOO_SHORT, LEFT_TO_PREPARE, KINDS };

static const char *const advice[KINDS] = {
    [TT_BENCH_FEW_TRIALS] = "few trials: give --trials 7 or more",
    [TT_BENCH_COARSE] = "coarse clock: a trial is too short for the clock's step and the cost of timing; do "
                        "more in one, with --batch, a larger job or TimeTraceBench_addLoop()",
    [TT_BENCH_BURSTS] = "bursts: too few of the long trials were seen to weigh them; give a longer --time",
    [TT_BENCH_NOISE] = "noise: the trials differ by more than the implementations do; give a longer --time",
    [TT_BENCH_OTHER_PROCESSES] =
        "other processes: the result depends on whether their time counts; use a quiet CPU, or "
        "TimeTraceBench_addSelfTimed() if they do the body's work",
    [UNSTABLE] = "unstable: the trials disagree; try --cpu, and see `timetrace doctor`",
    [SKEWED] = "skewed: some trials take far longer than the median, and count in full in the time",
    [TOO_SHORT] = "too short: no slower than an empty body; if the compiler dropped the work, use "
                  "TimeTraceBench_keep()",
    [LEFT_TO_PREPARE] = "error: it may be that of another implementation's answer, unless the prepare step "
                        "clears it; TimeTraceBench_onClear() makes sure",
};

void tt_bench_write_advice(const struct tt_bench_report *report, struct tt_output *output) {
    bool applies[KINDS] = {0};
    for (const struct tt_bench_case *item = report->cases; item < report->cases + report->count; item++) {
        applies[item->summary.doubt] = true;
        applies[UNSTABLE] |= item->summary.unstable;
        applies[SKEWED] |= item->summary.skewed;
        applies[TOO_SHORT] |= item->summary.too_short;
        applies[LEFT_TO_PREPARE] |= item->ownership == TT_BENCH_LEFT_TO_PREPARE;
    }
    for (int kind = 0; kind < KINDS; kind++)
        if (applies[kind] && advice[kind]) {
            tt_terminal_wrap(output, advice[kind], tt_terminal_room(output), 0);
            tt_output_char(output, '\n');
        }
}

static void warn_of_missed_threads(const struct tt_pmu_plan *plan, const struct tt_bench_case *item) {
    TT_PMU_EACH(i, plan->countable) {
        if (plan->counters[i].from_usage)
            tt_warn("\"%s\" of \"%s\" leaves out threads or processes that started during a trial, since "
                    "perf may not count it here; start threads in the setup",
                    plan->counters[i].label, item->full_name);
    }
}

static void warn_of_unverified(const struct tt_bench_report *report, enum tt_bench_ownership ownership,
                               const char *cause) {
    const char *first = NULL;
    size_t count = 0;
    for (const struct tt_bench_case *item = report->cases; item < report->cases + report->count; item++)
        if (item->ownership == ownership && !item->summary.wrong && !count++)
            first = item->full_name;
    char others[40] = "";
    if (count > 1)
        tt_snprintf(others, sizeof others, " and %zu more", count - 1);
    if (count)
        tt_warn("warning: cannot tell whether \"%s\"%s passed on another implementation's answer: %s", first,
                others, cause);
}

int tt_bench_warn_of_problems(const struct tt_bench_report *report) {
    warn_of_unverified(report, TT_BENCH_NEVER_CLEARED,
                       "nothing clears it between trials; do that with TimeTraceBench_onClear()");
    warn_of_unverified(report, TT_BENCH_PASSES_CLEARED,
                       "the verify step passes even after the clear step; spoil what it looks at");
    int status = 0;
    for (const struct tt_bench_case *item = report->cases; item < report->cases + report->count; item++) {
        if (item->starts_threads)
            warn_of_missed_threads(report->plan, item);
        if (!item->summary.wrong)
            continue;
        char figures[100];
        tt_snprintf(figures, sizeof figures, "the error is %g, and the threshold %g", item->summary.error,
                    item->description.threshold);
        status = tt_error(EDOM, "\"%s\" gave a wrong answer: %s", item->full_name, figures);
        tt_warn("%s", TimeTrace_errorMessage());
    }
    return status;
}
