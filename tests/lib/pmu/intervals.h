/* A reader on the made-up kernel, and what it counted in the last interval. */
#ifndef TESTS_PMU_INTERVALS_H
#define TESTS_PMU_INTERVALS_H

#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "lib/pmu/fake_kernel.h"
#include "pmu/figures.h"
#include "pmu/sample.h"

#define ALL UINT64_MAX

static struct tt_pmu_plan *plan;
static struct tt_pmu_reader *reader;
static struct tt_pmu_sample before, after;
static struct tt_pmu_totals totals;

static inline void begin(const struct tt_pmu_machine *machine, const char *list) {
    plan = fake_plan(machine, list);
    reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    tt_pmu_sample_take(reader, &before);
}

static inline void end_interval(uint64_t wall_ns) {
    tt_pmu_sample_take(reader, &after);
    totals = (struct tt_pmu_totals){0};
    tt_pmu_totals_add(&totals, &before, &after, wall_ns);
    before = after;
}

static char root[32];

/* Runs shell commands in a made-up folder of PMUs, and gives what stands before its /sys. */
static inline const char *make_pmus(const char *commands) {
    char line[1024];
    assert_non_null(mkdtemp(strcpy(root, "/tmp/timetrace-test-XXXXXX")));
    snprintf(line, sizeof line, "set -e; d=%s/sys/bus/event_source/devices; mkdir -p $d; cd $d; %s", root,
             commands);
    assert_int_equal(system(line), 0);
    return root;
}

static inline int finish(void **state) {
    (void)state;
    tt_pmu_reader_close(reader);
    free(plan);
    reader = NULL;
    char command[64];
    snprintf(command, sizeof command, "rm -r %s", root);
    if (*root)
        assert_int_equal(system(command), 0);
    *root = '\0';
    FAKE_EACH(event) {
        fail_msg("event 0x%llx was left open", (unsigned long long)event->attr.config);
    }
    return 0;
}

static inline void assert_count(const char *label, enum tt_pmu_quality quality, uint64_t expected) {
    uint64_t count;
    assert_int_equal(tt_pmu_totals_get(&totals, tt_pmu_plan_find(plan, label), &count), quality);
    assert_int_equal(count, expected);
}

static inline double figure(const char *name) {
    struct tt_pmu_figure figures[TT_PMU_MAX_FIGURES];
    double counts[TT_PMU_MAX_COUNTERS];
    for (int i = 0; i < plan->count; i++) {
        uint64_t count;
        counts[i] = tt_pmu_totals_get(&totals, i, &count) == TT_PMU_NOT_COUNTED ? NAN : (double)count;
    }
    for (int i = tt_pmu_figures(plan, counts, 1000, figures); i-- > 0;)
        if (strcmp(figures[i].name, name) == 0)
            return figures[i].value;
    return -1;
}

#define assert_figure(name, expected) assert_true(fabs(figure(name) - (expected)) < 1e-9)

static inline void count_all(const uint64_t (*pairs)[2]) {
    for (; (*pairs)[1]; pairs++)
        fake_count((*pairs)[0], (*pairs)[1]);
    fake_time(ALL, 1000, 1000);
    end_interval(1000);
}

#endif
