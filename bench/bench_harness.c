/* What the harness says of bodies whose truth is known, and the speed of the statistics. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/bench.h"
#include "stats/stats.h"
#include "support/measure.h"
#include "timetrace/stats.h"

enum { RUNS = 20, SAMPLES = 10000000 };

static void check(int status) {
    if (status) {
        fprintf(stderr, "bench: %s\n", TimeTrace_errorMessage());
        exit(1);
    }
}

static void empty(void *data) {
    (void)data;
}

static void multiply(void *steps) {
    uint64_t value = 1;
    for (uintptr_t i = 0; i < (uintptr_t)steps; i++) {
        value = value * 6364136223846793005u + i;
        __asm__ __volatile__("" : "+r"(value));
    }
}

/* Runs one or two bodies with the default settings and the report hidden, and gives the last one's summary.
 */
static struct tt_bench_summary summary_of(void (*body)(void *), uintptr_t first, uintptr_t second) {
    int shown = dup(STDOUT_FILENO), hidden = open("/dev/null", O_WRONLY);
    dup2(hidden, STDOUT_FILENO);
    TimeTraceBench *bench;
    TimeTraceBench_create(&bench, 0, NULL);
    TimeTraceBench_add(bench, "first", body, (void *)first);
    if (second)
        TimeTraceBench_add(bench, "second", body, (void *)second);
    check(TimeTraceBench_run(bench, NULL));
    struct tt_bench_summary summary = bench->cases.items[bench->cases.count - 1].summary;
    check(TimeTraceBench_finish(bench));
    dup2(shown, STDOUT_FILENO);
    close(shown);
    close(hidden);
    return summary;
}

static void report_empty(void) {
    double times[RUNS];
    for (int i = 0; i < RUNS; i++)
        times[i] = summary_of(empty, 0, 0).time_ns.value;
    double median = measure_median(times, RUNS);
    report_row("an empty body, worst of 20 runs", times[RUNS - 1], "ns", AT_MOST, 1, "median %.3f ns",
               median);
}

static void report_verdicts(const char *name, uintptr_t steps, enum bound bound, int target) {
    double ratios[RUNS], start = measure_now_ns();
    int different = 0;
    for (int i = 0; i < RUNS; i++) {
        struct tt_bench_summary summary = summary_of(multiply, 1000, steps);
        different +=
            summary.verdict == TT_BENCH_SLOWER || (bound == AT_MOST && summary.verdict == TT_BENCH_FASTER);
        ratios[i] = summary.ratio.value;
    }
    measure_median(ratios, RUNS);
    report_row(name, different, "runs of 20", bound, target, "ratios %.3f to %.3f, %.2f s a run", ratios[0],
               ratios[RUNS - 1], (measure_now_ns() - start) / RUNS / 1e9);
}

static const double percentiles[] = {0.5, 0.9, 0.99, 0.999};

static double by_statistics(void *samples) {
    double start = measure_now_ns();
    TimeTraceStats *stats;
    check(TimeTraceStats_create(&stats));
    check(TimeTraceStats_addAll(stats, samples, SAMPLES));
    TimeTraceBench_keep(TimeTraceStats_min(stats) + TimeTraceStats_max(stats));
    TimeTraceBench_keep(TimeTraceStats_mean(stats) + TimeTraceStats_deviation(stats));
    for (size_t i = 0; i < TT_COUNT(percentiles); i++)
        TimeTraceBench_keep(TimeTraceStats_percentile(stats, percentiles[i]));
    TimeTraceStats_destroy(stats);
    return (measure_now_ns() - start) / SAMPLES;
}

static int compare(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void library_sort(uint64_t *values, size_t count) {
    qsort(values, count, sizeof *values, compare);
}

static double time_sort(void (*sort)(uint64_t *, size_t), const uint64_t *samples) {
    static uint64_t copy[SAMPLES];
    memcpy(copy, samples, sizeof copy);
    double start = measure_now_ns();
    sort(copy, SAMPLES);
    return (measure_now_ns() - start) / SAMPLES;
}

static double by_qsort(void *samples) {
    return time_sort(library_sort, samples);
}

static double by_our_sort(void *samples) {
    return time_sort(tt_stats_sort_u64, samples);
}

/* Latencies crowd on few values, with a long tail. */
static void report_statistics(const char *kind, bool as_latencies) {
    static uint64_t samples[SAMPLES];
    uint64_t seed = 1;
    for (size_t i = 0; i < SAMPLES; i++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        samples[i] = as_latencies ? 200 + (UINT64_C(1) << 38) / ((seed >> 32) + 1) : seed;
    }
    struct contender contenders[] = {{.run = by_qsort, .context = samples},
                                     {.run = by_statistics, .context = samples},
                                     {.run = by_our_sort, .context = samples}};
    measure_interleaved(contenders, TT_COUNT(contenders), 3);
    for (int i = 1; i <= 2; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s of 10 M %s", i == 1 ? "statistics" : "a full sort", kind);
        report_row(name, 1 / contenders[i].ratio, "x qsort", AT_LEAST, 3, "%.1f ns a sample",
                   contenders[i].cost);
    }
}

int main(void) {
    report_heading("Benchmark harness and statistics");
    report_empty();
    report_verdicts("a function called different from itself", 1000, AT_MOST, 1);
    report_verdicts("10% more work called slower", 1100, AT_LEAST, 19);
    report_statistics("random values", false);
    report_statistics("latencies", true);
    return 0;
}
