/* Regions and scopes that start or use other threads. */
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>

#include "lib/pmu/pages.h"
#include "support/unit.h"
#include "timetrace/counters.h"
#include "timetrace/cpu.h"

enum { PAGES = 1000, SLACK = 100 };

static TimeTraceCounters *set;

static int open_set(void **state) {
    (void)state;
    fault_pages(1);
    return TimeTraceCounters_open(&set, "page-faults,context-switches");
}

static int close_set(void **state) {
    (void)state;
    TimeTraceCounters_close(set);
    return 0;
}

/* A pool of one. A NULL job ends it. */
struct worker {
    pthread_t thread;
    pthread_barrier_t barrier;
    void (*job)(void);
};

static void *serve(void *argument) {
    struct worker *worker = argument;
    while (pthread_barrier_wait(&worker->barrier), worker->job) {
        worker->job();
        pthread_barrier_wait(&worker->barrier);
    }
    return NULL;
}

static void start(struct worker *worker) {
    pthread_barrier_init(&worker->barrier, NULL, 2);
    assert_int_equal(pthread_create(&worker->thread, NULL, serve, worker), 0);
}

static void give(struct worker *worker, void (*job)(void)) {
    worker->job = job;
    pthread_barrier_wait(&worker->barrier);
    if (job)
        pthread_barrier_wait(&worker->barrier);
    else
        pthread_join(worker->thread, NULL);
}

static void fault(void) {
    fault_pages(PAGES);
}

static void assert_shares(int shares) {
    uint64_t count = 0;
    assert_int_equal(TimeTraceCounters_read(set, "page-faults", TIMETRACE_COUNTERS_LAST, &count), 0);
    assert_in_range(count, shares * PAGES,
                    why_faults_are_inexact() ? UINT64_MAX : (uint64_t)shares * PAGES + SLACK);
}

static const char *report_with(int options) {
    static char report[4096];
    FILE *stream = fmemopen(report, sizeof report, "w");
    assert_int_equal(TimeTraceCounters_report(set, stream, options), 0);
    fclose(stream);
    return report;
}

TEST(a_thread_alone_gets_no_note) {
    if (why_faults_are_inexact())
        skip_because("sanitizers and emulators have threads of their own");
    TimeTraceCounters_start(set);
    fault();
    TimeTraceCounters_stop(set);
    assert_null(strstr(report_with(0), "other threads"));
}

static void keep_busy(void) {
    for (int i = 0; i < 20; i++)
        fault();
}

TEST(threads_that_were_left_out_are_noted) {
    struct worker worker;
    TimeTraceCounters_start(set);
    start(&worker);
    give(&worker, keep_busy);
    fault();
    TimeTraceCounters_stop(set);
    assert_shares(1);
    assert_contains(report_with(0), "\n# only this thread was counted");
    give(&worker, NULL);
    assert_contains(report_with(TIMETRACE_COUNTERS_CSV), ",\"only this thread was counted");
}

TEST(when_asked_it_counts_old_new_and_ended_threads_once_each) {
    struct worker old, young, brief;
    start(&old);
    give(&old, fault);
    assert_int_equal(TimeTraceCounters_countAllThreads(set), 0);
    TimeTraceCounters_start(set);
    start(&young);
    start(&brief);
    fault();
    give(&old, fault);
    give(&young, fault);
    give(&brief, fault);
    give(&brief, NULL);
    TimeTraceCounters_stop(set);
    assert_shares(4);
    assert_null(strstr(report_with(TIMETRACE_COUNTERS_NET), "other threads"));

    give(&young, fault);
    TimeTraceCounters_start(set);
    give(&young, fault);
    give(&old, fault);
    give(&old, NULL);
    TimeTraceCounters_stop(set);
    assert_shares(2);
    give(&young, NULL);
}

TEST(asking_inside_a_region_is_refused) {
    TimeTraceCounters_start(set);
    assert_int_equal(TimeTraceCounters_countAllThreads(set), -EBUSY);
    assert_int_equal(TimeTraceCounters_stop(set), 0);
}

static int cpus_seen;
static TimeTraceDetailCounterScope workers_scope;

static void count_cpus(void) {
    TimeTraceCpuSet mask;
    cpus_seen = TimeTraceCpu_save(&mask) == 0 ? TimeTraceCpuSet_count(&mask) : -1;
}

static int cpus_of(struct worker *worker) {
    give(worker, count_cpus);
    return cpus_seen;
}

static int scopes_cpu;

static void pin_beside_the_scope(void) {
    TimeTraceCpu_pin(scopes_cpu);
}

static void begin_scope(void) {
    workers_scope = TimeTraceDetail_beginCounterScope_v1(set, NULL, NULL);
}

static void end_scope(void) {
    TimeTraceDetail_endCounterScope_v1(&workers_scope);
}

TEST(a_scope_lets_go_the_threads_that_inherited_its_pinning_and_no_others) {
    struct worker old, young, scoped;
    count_cpus();
    int all = cpus_seen;
    if (all < 2)
        skip_because("it needs two CPUs");
    start(&old);
    {
        TimeTraceCounters_scope(set, NULL, NULL);
        scopes_cpu = TimeTraceCpu_current();
        give(&old, pin_beside_the_scope);
        start(&young);
        start(&scoped);
        give(&scoped, begin_scope);
        assert_int_equal(cpus_of(&young), 1);
    }
    give(&scoped, end_scope);
    assert_int_equal(cpus_of(&young), all);
    assert_int_equal(cpus_of(&scoped), all);
    assert_int_equal(cpus_of(&old), 1);
    give(&old, NULL);
    give(&young, NULL);
    give(&scoped, NULL);
}

int main(void) {
#define CASE(name) cmocka_unit_test_setup_teardown(name, open_set, close_set)
    const struct CMUnitTest tests[] = {
        CASE(a_thread_alone_gets_no_note),
        CASE(threads_that_were_left_out_are_noted),
        CASE(when_asked_it_counts_old_new_and_ended_threads_once_each),
        CASE(asking_inside_a_region_is_refused),
        CASE(a_scope_lets_go_the_threads_that_inherited_its_pinning_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
