/* A thread's totals as the lines of a report. */
#ifndef TT_COUNTERS_RESULT_H
#define TT_COUNTERS_RESULT_H

#include "counters/tally.h"
#include "pmu/figures.h"

struct tt_result_line {
    const char *label, *suffix; /* together they name it */
    const char *unit;
    enum tt_pmu_quality quality;
    bool is_count;
    uint64_t count;
    double value;   /* a count's too */
    double running; /* of a scaled counter, the share of the time that it ran; else 0 */
};

/* The plan's counters come first, in its order. */
struct tt_result {
    struct tt_tally *tally;
    bool was_running;
    char problem[TT_PMU_PROBLEM_SIZE];
    int count;
    struct tt_result_line *lines; /* on the heap, since a thread's stack may be small */
};

/* Returns 0, or -errno with the message set. After a success, counting is paused until tt_result_end(). */
int tt_result_begin(struct tt_result *result, TimeTraceCounters *counters, int options);
void tt_result_end(const struct tt_result *result);

/* The cause and remedy for a line that was not counted. It lasts until the next call. */
const char *tt_result_problem(struct tt_result *result, int line);

#endif
