/* Benchmarks for test_harness.py: `scenarios NAME [OPTION]...`. Those whose times are checked report made-up
 * ones. */
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <timetrace/bench.h>
#include <timetrace/cpu.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "lib/pmu/pages.h"

enum { THREADS = 3, PAGES_A_THREAD = 50 };

static void nothing(void *data) {
    /* The braces hold a comma, as a C++ template's arguments do, and this must still compile. */
    TimeTraceBench_keep((void *[]){data, NULL}[0]);
}

#define LOGGED(step)                                       \
    static void step(void *name) {                         \
        fprintf(stderr, #step ":%s ", (const char *)name); \
    }
LOGGED(analysis)
LOGGED(prepare)
LOGGED(body)
LOGGED(teardown)

static int setup(void *name) {
    fprintf(stderr, "setup:%s ", (const char *)name);
    return strcmp(name, "broken") == 0 ? 7 : 0;
}

static double verify(void *name) {
    fprintf(stderr, "verify:%s ", (const char *)name);
    return 0;
}

static void steps(TimeTraceBench *bench) {
    TimeTraceBench_onSetup(bench, setup, teardown);
    TimeTraceBench_onAnalysis(bench, analysis);
    TimeTraceBench_onPrepare(bench, prepare);
    TimeTraceBench_onVerify(bench, verify, 0);
    char *shared = "a";
    TimeTraceBench_add(bench, "first", body, shared);
    TimeTraceBench_add(bench, "second", body, shared);
}

static void failed_setup(TimeTraceBench *bench) {
    TimeTraceBench_add(bench, "earlier", nothing, NULL);
    TimeTraceBench_run(bench, NULL);
    TimeTraceBench_onSetup(bench, setup, teardown);
    TimeTraceBench_add(bench, "good", body, "good");
    TimeTraceBench_add(bench, "bad", body, "broken");
    TimeTraceBench_run(bench, NULL);
    TimeTraceBench_add(bench, "later", body, "later");
}

struct script {
    uint64_t nanoseconds[3];
    unsigned calls;
};

static uint64_t scripted(void *data) {
    struct script *script = data;
    return TimeTraceClock_fromNanoseconds(script->nanoseconds[script->calls++ % 3]);
}

static void known_times(TimeTraceBench *bench) {
    struct script base = {{1000000, 1000000, 1000000}, 0}, half = {{500000, 500000, 500000}, 0},
                  noisy = {{2000000, 3000000, 4000000}, 0};
    TimeTraceBench_set(bench, "batch", "1");
    TimeTraceBench_set(bench, "trials", "9");
    TimeTraceBench_parameter(bench, "size", "%d", 10);
    TimeTraceBench_work(bench, TIMETRACE_BENCH_OPERATIONS, 1000);
    TimeTraceBench_work(bench, TIMETRACE_BENCH_BYTES, 2e6);
    TimeTraceBench_work(bench, TIMETRACE_BENCH_FLOPS, 3e6);
    TimeTraceBench_addSelfTimed(bench, "base", scripted, &base);
    TimeTraceBench_addSelfTimed(bench, "half", scripted, &half);
    TimeTraceBench_addSelfTimed(bench, "noisy", scripted, &noisy);
    TimeTraceBench_run(bench, "one");
    TimeTraceBench_parameter(bench, "shift", "%.1f", -1.5);
    TimeTraceBench_addSelfTimed(bench, "base", scripted, &base);
    TimeTraceBench_run(bench, "two");
}

static double given_error(void *error) {
    return *(double *)error;
}

static double wrong_once(void *data) {
    static int calls;
    (void)data;
    return ++calls == 2 ? NAN : 0;
}

static void answers(TimeTraceBench *bench) {
    static double errors[] = {0.5, -0.75, INFINITY};
    TimeTraceBench_onVerify(bench, given_error, 0.5);
    TimeTraceBench_add(bench, "at", nothing, &errors[0]);
    TimeTraceBench_add(bench, "past", nothing, &errors[1]);
    TimeTraceBench_add(bench, "infinite", nothing, &errors[2]);
    TimeTraceBench_onVerify(bench, wrong_once, INFINITY);
    TimeTraceBench_add(bench, "once", nothing, NULL);
}

static void odd_names(TimeTraceBench *bench) {
    TimeTraceBench_parameter(bench, "time_ns", "=%s", "1+1");
    TimeTraceBench_add(bench, "a,\"b\"\n\033[2J\xff", nothing, NULL);
    TimeTraceBench_run(bench, "größe");
}

static void say_mask(void *when) {
    TimeTraceCpuSet mask;
    char text[4096];
    TimeTraceCpu_save(&mask);
    TimeTraceCpuSet_format(&mask, text, sizeof text);
    fprintf(stderr, "%s %s\n", (const char *)when, text);
}

static void do_share(size_t thread) {
    fault_pages((thread + 1) * PAGES_A_THREAD);
}

static struct {
    pthread_t threads[THREADS];
    pthread_barrier_t barrier;
    void (*job)(size_t thread);
} pool;

static void *serve(void *thread) {
    while (pthread_barrier_wait(&pool.barrier), pool.job) {
        pool.job((size_t)thread);
        pthread_barrier_wait(&pool.barrier);
    }
    return NULL;
}

static void start_pool(void) {
    pthread_barrier_init(&pool.barrier, NULL, THREADS);
    for (size_t i = 1; i < THREADS; i++)
        pthread_create(&pool.threads[i], NULL, serve, (void *)i);
}

static void use_pool(void (*job)(size_t)) {
    pool.job = job;
    pthread_barrier_wait(&pool.barrier);
    for (size_t i = 1; !job && i < THREADS; i++)
        pthread_join(pool.threads[i], NULL);
    if (job) {
        job(0);
        pthread_barrier_wait(&pool.barrier);
    }
}

static void fault_in_pool(void *data) {
    (void)data;
    use_pool(do_share);
}

static void fault_outside(void *data) {
    (void)data;
    fault_pages(7);
}

static void pthreads(TimeTraceBench *bench) {
    start_pool();
    TimeTraceBench_onPrepare(bench, fault_outside);
    TimeTraceBench_add(bench, "faults", fault_in_pool, NULL);
    TimeTraceBench_run(bench, NULL);
    use_pool(NULL);
}

static void say_worker_mask(size_t thread) {
    if (thread == 1)
        say_mask("worker");
}

static void say_masks(void *when) {
    say_mask(when);
    use_pool(say_worker_mask);
}

static void masks(TimeTraceBench *bench) {
    start_pool();
    say_masks("before");
    TimeTraceBench_add(bench, "masks", say_masks, "during");
    TimeTraceBench_run(bench, NULL);
    say_masks("after");
    use_pool(NULL);
}

static void *fault_and_end(void *data) {
    fault_pages(PAGES_A_THREAD);
    return data;
}

static void start_and_join(void *data) {
    pthread_t thread;
    pthread_create(&thread, NULL, fault_and_end, data);
    pthread_join(thread, NULL);
}

static void short_threads(TimeTraceBench *bench) {
    TimeTraceBench_add(bench, "faults", start_and_join, NULL);
}

#ifdef _OPENMP
static void fault_in_openmp(void *data) {
    (void)data;
#pragma omp parallel num_threads(THREADS)
    do_share((size_t)omp_get_thread_num());
}

static void openmp(TimeTraceBench *bench) {
    TimeTraceBench_add(bench, "faults", fault_in_openmp, NULL);
}
#endif

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*describe)(TimeTraceBench *bench);
    } scenarios[] = {
        {"steps", steps},     {"failed_setup", failed_setup},   {"known_times", known_times},
        {"answers", answers}, {"odd_names", odd_names},         {"pthreads", pthreads},
        {"masks", masks},     {"short_threads", short_threads},
#ifdef _OPENMP
        {"openmp", openmp},
#endif
    };
    setlocale(LC_ALL, "");
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) != 0)
            continue;
        TimeTraceBench *bench;
        TimeTraceBench_create(&bench, argc - 1, argv + 1);
        scenarios[i].describe(bench);
        return TimeTraceBench_finish(bench);
    }
    return 77;
}
