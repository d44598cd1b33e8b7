#include "PerfUtils/cycles_wrapper.h"
#include "PerfUtils/perf_wrapper.h"
#include "PerfUtils/timetrace_wrapper.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

inline void record_from_inline(void);
extern void record_from_inline(void);
inline void record_from_inline(void) {
    timetrace_record("none");
}

static void formats(void) {
    void (*by_pointer)(const char *, ...) = timetrace_record;
    record_from_inline();
    timetrace_record("one %u", 1);
    timetrace_record("two %u %x", 1, 255);
    timetrace_record("three %u %u %u", 1, 2, (size_t)3);
    timetrace_record("four %u %u %u %u", 1, 2, 3, 4);
    for (int i = 0; i < 2; i++)
        timetrace_record("too few %u %u", 7);
    timetrace_record("five %u %u %u %u %u", 1, 2, 3, 4, 5);
    timetrace_record("signed %ld %d", -5L, -6);
    timetrace_record("string %s", (char *)16);
    by_pointer("pointer 100%% %u %u", 8, 9);
    timetrace_print();
}

static void empty(void) {
    timetrace_print();
}

static void outputs(void) {
    const char *paths[] = {"no/such/folder", "/dev/full", "trace.log", "trace.log", NULL};
    timetrace_record("kept");
    for (int i = 0; i < 5; i++) {
        timetrace_set_output_filename(paths[i]);
        timetrace_print();
    }
}

static void *record_many(void *count) {
    for (uintptr_t i = 0; i < (uintptr_t)count; i++)
        timetrace_record("late %u %u %u %u", i, 0, 0, 0);
    return NULL;
}

static void record_early_and_late(uintptr_t count) {
    pthread_t thread;
    timetrace_record("early");
    CHECK(pthread_create(&thread, NULL, record_many, (void *)count) == 0 && pthread_join(thread, NULL) == 0);
    timetrace_print();
}

static void late_thread(void) {
    record_early_and_late(8191);
}

static void wrapped(void) {
    record_early_and_late(15000);
}

static void wrapped_keeping_old(void) {
    timetrace_set_keepoldevents(true);
    wrapped();
}

static void first_event(void) {
    uint64_t before = cycles_rdtsc();
    timetrace_record("first");
    uint64_t after = cycles_rdtsc();
    timetrace_print();
    printf("%" PRIu64 " %" PRIu64 "\n", before, after);
}

static void later_faults(void) {
    struct rusage before, after;
    timetrace_record("event %u %u %u %u", 0, 0, 0, 0);
    getrusage(RUSAGE_SELF, &before);
    for (uint32_t i = 0; i < 20000; i++)
        timetrace_record("event %u %u %u %u", i, i, i, i);
    getrusage(RUSAGE_SELF, &after);
    printf("%ld\n", after.ru_minflt - before.ru_minflt);
}

static volatile sig_atomic_t signal_count;

static void on_alarm(int number) {
    (void)number;
    timetrace_record("handler %u", signal_count++); // NOLINT(bugprone-signal-handler)
}

static void signals(void) {
    struct sigaction action = {.sa_handler = on_alarm};
    struct itimerval timer = {{0, 200}, {0, 200}};
    unsigned count = 0;
    CHECK(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &timer, NULL) == 0);
    for (; count < 200000 && signal_count < 100; count++)
        timetrace_record("loop %u", count);
    signal(SIGALRM, SIG_IGN);
    timetrace_print();
    printf("%u %d\n", count, signal_count);
}

static void forks(void) {
    timetrace_record("before");
    pid_t child = fork();
    if (child == 0) {
        timetrace_record("child");
    } else {
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        timetrace_record("parent");
    }
    timetrace_print();
}

static void cycles(void) {
    cycles_init();
    uint64_t second = cycles_from_seconds(1), start = cycles_rdtsc();
    CHECK(cycles_to_seconds(second) > 0.999999 && cycles_to_seconds(second) < 1.000001);
    CHECK(cycles_from_milliseconds(1000) == second && cycles_from_microseconds(1000000) == second);
    CHECK(cycles_from_nanoseconds(1000000000) == second);
    CHECK(cycles_to_milliseconds(cycles_from_microseconds(7900)) == 7);
    CHECK(cycles_to_microseconds(cycles_from_nanoseconds(7800)) == 7);
    CHECK((cycles_to_nanoseconds(second) + 500) / 1000 == 1000000);
    cycles_sleep(2000);
    CHECK(cycles_rdtsc() - start >= cycles_from_microseconds(2000));
}

static uint64_t calls;

static void spin(void) {
    calls++;
    cycles_sleep(5);
}

static void report_own_time(uint64_t *time) {
    *time = calls++;
}

static uint64_t twice(uint64_t value) {
    return 2 * value;
}

static void statistics(void) {
    Statistics stats = manualBench(report_own_time, 100);
    CHECK(calls == 100 && stats.count == 100 && stats.average == 49 && stats.median == 50 &&
          stats.stddev == 28);
    printStatistics(stats, "own");
    printStatistics(transformStatistics(stats, twice), "twice");
    stats = bench(spin, 10);
    CHECK(calls == 110 && stats.count == 10 && stats.min >= cycles_from_microseconds(5));
    CHECK(bench(spin, 0).count == 0 && bench(spin, -1).max == 0 && calls == 110);

    static uint64_t data[10000];
    for (uint64_t i = 0; i < 10000; i++)
        data[i] = i * 7919 % 10000;
    stats = computeStatistics(data, 10000);
    const Statistics expected = {10000, 4999, 2886, 0,    5000, 1000, 2000, 3000, 4000,
                                 5000,  6000, 7000, 8000, 9000, 9900, 9990, 9999, 9999};
    CHECK(memcmp(&stats, &expected, sizeof stats) == 0 && data[1] == 1 && data[9998] == 9998);
}

MAIN(SCENE(formats), SCENE(empty), SCENE(outputs), SCENE(late_thread), SCENE(wrapped),
     SCENE(wrapped_keeping_old), SCENE(first_event), SCENE(later_faults), SCENE(signals), SCENE(forks),
     SCENE(cycles), SCENE(statistics))
