/* The harness counts a body's instructions exactly: alone or batched, in each thread, and with more counters
 * than the PMU has slots, for which it must run the body again. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/bench.h"

enum { TRIALS = 5, LAPS = 1000, WORKER_LAPS = 300000 };

/* Each does 2 instructions a lap, and then returns as an empty body does. */
void spin(void *laps);
void spin_each(void *unused, uint64_t laps);
__asm__(".text\n .globl spin, spin_each\n"
        "spin: subs x0, x0, #1\n b.ne spin\n ret\n"
        "spin_each: subs x1, x1, #1\n b.ne spin_each\n ret\n");

static int failures, prepared;
static pthread_barrier_t barrier;

static void expect(const char *what, double value, double least, double most) {
    if (value >= least && value <= most)
        return;
    printf("failed: %s is %.3f, not from %.0f to %.0f\n", what, value, least, most);
    failures++;
}

static const struct tt_bench_case *run(TimeTraceBench *bench) {
    if (TimeTraceBench_run(bench, NULL))
        exit(TimeTraceBench_finish(bench));
    return &bench->cases.items[bench->cases.count - 1];
}

static void expect_counts(TimeTraceBench *bench, double instructions) {
    const struct tt_bench_case *item = run(bench);
    for (size_t trial = 0; trial < TRIALS; trial++)
        for (int i = 0; i < bench->counting.plan->count; i++)
            expect(item->name, tt_bench_case_count(item, trial, 0, i), instructions, instructions);
}

static TimeTraceBench *create(const char *counters) {
    TimeTraceBench *bench;
    TimeTraceBench_create(&bench, 3, (char *[]){"harness", "--trials=5", "--warmup=1"});
    TimeTraceBench_set(bench, "counters", counters);
    return bench;
}

static void count_alone(void) {
    TimeTraceBench *bench = create("instructions:u,cycles:u");
    TimeTraceBench_add(bench, "batched", spin, (void *)LAPS);
    expect_counts(bench, 2 * LAPS);
    TimeTraceBench_addLoop(bench, "loop", spin_each, NULL);
    expect_counts(bench, 2);
    TimeTraceBench_set(bench, "batch", "1");
    TimeTraceBench_add(bench, "single", spin, (void *)1);
    expect_counts(bench, 2);
    failures += TimeTraceBench_finish(bench);
}

static void prepare(void *data) {
    spin(data);
    prepared++;
}

/* The PMU has six slots and one for cycles. It reads only the low 16 bits of a raw code, so these differ to
 * us but are all instructions to it. */
static void count_in_passes(void) {
    TimeTraceBench *bench =
        create("r8:u,r10008:u,r20008:u,r30008:u,r40008:u,r50008:u,r60008:u,r70008:u,r80008:u,r90008:u");
    TimeTraceBench_onPrepare(bench, prepare);
    TimeTraceBench_add(bench, "passes", spin, (void *)LAPS);
    expect_counts(bench, 2 * LAPS);
    expect("the number of passes", bench->counting.plan->pass_count, 2, 2);
    expect("the number of runs", prepared, 1 + 2 * TRIALS, 1 + 2 * TRIALS);
    failures += TimeTraceBench_finish(bench);
}

static void meet_twice(void *laps) {
    pthread_barrier_wait(&barrier);
    spin(laps);
    pthread_barrier_wait(&barrier);
}

static void *work(void *laps) {
    for (int i = 0; i < 1 + TRIALS; i++)
        meet_twice(laps);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void count_by_thread(void) {
    enum { BARRIERS = 500 };
    pthread_t worker;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&worker, NULL, work, (void *)WORKER_LAPS);
    TimeTraceBench *bench = create("instructions:u");
    TimeTraceBench_set(bench, "batch", "1");
    TimeTraceBench_add(bench, "threads", meet_twice, (void *)LAPS);
    const struct tt_bench_case *item = run(bench);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        expect("the caller", tt_bench_case_count(item, trial, 0, 0), 2 * LAPS, 2 * LAPS + BARRIERS);
        expect("the worker", tt_bench_case_count(item, trial, 1, 0), 2 * WORKER_LAPS,
               2 * WORKER_LAPS + BARRIERS);
    }
    pthread_barrier_wait(&barrier);
    pthread_join(worker, NULL);
    failures += TimeTraceBench_finish(bench);
}

static void *spin_and_end(void *laps) {
    spin(laps);
    return NULL;
}

static void start_and_join(void *laps) {
    pthread_t thread;
    pthread_create(&thread, NULL, spin_and_end, laps);
    pthread_join(thread, NULL);
}

static void count_short_threads(void) {
    enum { STARTING = 5000 };
    TimeTraceBench *bench = create("instructions:u,cycles:u");
    TimeTraceBench_set(bench, "batch", "2");
    TimeTraceBench_add(bench, "short", start_and_join, (void *)WORKER_LAPS);
    const struct tt_bench_case *item = run(bench);
    for (size_t trial = 0; trial < TRIALS; trial++)
        expect("a short thread", tt_bench_case_count(item, trial, 0, 0), 2 * WORKER_LAPS,
               2 * WORKER_LAPS + STARTING);
    failures += TimeTraceBench_finish(bench);
}

int main(void) {
    for (int user_access = 0; user_access <= 1; user_access++) {
        FILE *setting = fopen("/proc/sys/kernel/perf_user_access", "w");
        if (!setting || fprintf(setting, "%d\n", user_access) < 0 || fclose(setting))
            return 1;
        prepared = 0;
        count_alone();
        count_in_passes();
    }
    count_by_thread();
    count_short_threads();
    return failures != 0;
}
