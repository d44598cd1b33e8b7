/* Counted regions on a real kernel with an emulated PMU, in which cycles equal instructions. */
#include "counters.h"

#include <errno.h>
#include <pthread.h>

#include "pmu/access.h"
#include "pmu/builder.h"
#include "pmu/sample.h"

enum { LAST = TIMETRACE_COUNTERS_LAST, NET = TIMETRACE_COUNTERS_NET };

static TimeTraceCounters *set;

static uint64_t exact(const char *label, int options) {
    uint64_t count;
    CHECK(TimeTraceCounters_read(set, label, options, &count) == 0);
    return count;
}

static __attribute__((noinline)) void count_loop(uint64_t n) {
    TimeTraceCounters *counters = set;
    TimeTraceCounters_start(counters);
    spin(n);
    TimeTraceCounters_stop(counters);
}

static void check_loops(const char *how) {
    count_loop(1000);
    uint64_t overhead = exact("instructions", LAST) - 2000;
    /* Net of the overhead, only the compiler's own moves between the calls are left. */
    int64_t moves = (int64_t)exact("instructions", LAST | NET) - 2000;
    CHECK(moves >= -2 && moves <= 6);
    for (uint64_t n = 1; n <= 10000000; n *= 10) {
        count_loop(n);
        CHECK(exact("instructions", LAST) == 2 * n + overhead);
        CHECK(exact("instructions", LAST | NET) == 2 * n + moves);
    }
    printf("%s: a loop of 2n instructions counts 2n + %" PRIu64 ", and 2n%+" PRId64 " net\n", how, overhead,
           moves);
}

static void by_system_call(void) {
    struct tt_pmu_access access;
    tt_pmu_access_check(&access);
    CHECK(access.software.works && access.hardware.works && !access.user_reads.works);
    CHECK(strstr(access.user_reads.remedy, "kernel.perf_user_access=1"));
    CHECK(TimeTraceCounters_open(&set, "ipc") == 0);
    check_loops("read()");
}

static void from_user_space(void) {
    struct tt_pmu_access access;
    double ipc;
    tt_pmu_access_check(&access);
    CHECK(access.user_reads.works);
    CHECK(TimeTraceCounters_open(&set, "ipc") == 0);
    check_loops("user space");
    CHECK(TimeTraceCounters_figure(set, "IPC", LAST | NET, &ipc) == 0 && ipc == 1);
}

/* From one read to the next is one whole read, with its call. */
static void cost_of_a_read(void) {
    static struct tt_pmu_sample before, after;
    struct tt_pmu_plan *plan;
    CHECK(tt_pmu_plan_create(&plan, "cycles," TEN_EVENTS) == 0);
    for (int count = 1; count <= 7; count++) {
        uint32_t mask = count == 7 ? 0x7f : ((1u << count) - 1) << 1;
        struct tt_pmu_reader *reader = tt_pmu_reader_open(plan, mask, 0);
        CHECK(tt_pmu_reader_in_user_space(reader) == mask);
        uint64_t least = UINT64_MAX;
        for (int i = 0; i < 5; i++) {
            tt_pmu_sample_take(reader, &before);
            tt_pmu_sample_take(reader, &after);
            least = after.counts[1] - before.counts[1] < least ? after.counts[1] - before.counts[1] : least;
        }
        printf("a user-space read of %d: %" PRIu64 " instructions\n", count, least);
        CHECK(least <= 40u * count);
        TT_PMU_EACH(i, mask)
            CHECK(after.counts[i] - before.counts[i] == after.counts[1] - before.counts[1]);
        tt_pmu_reader_close(reader);
    }
    free(plan);
}

static void multiplexing(void) {
    enum { N = 100000000 };
    const char *label;
    uint64_t count;
    int missing = 0;
    CHECK(TimeTraceCounters_open(&set, TEN_EVENTS ",page-faults") == 0);
    count_loop(10);
    for (int i = 0; i < 10; i++)
        missing += TimeTraceCounters_read(set, TimeTraceCounters_label(set, i), 0, &count) == -ENODATA;
    CHECK(missing == 4 || missing == 6);
    count_loop(N);
    for (int i = 0; i < 10; i++) {
        label = TimeTraceCounters_label(set, i);
        CHECK(TimeTraceCounters_read(set, label, LAST, &count) == TIMETRACE_COUNTERS_SCALED);
        CHECK(count > 2 * N * 0.99 && count < 2 * N * 1.01);
    }
    exact("page-faults", 0);
    printf("multiplexed: %d counts %" PRIu64 ", scaled\n", 2 * N, count);
}

static void each_pass_is_exact(void) {
    static struct tt_pmu_sample before, after;
    struct tt_pmu_plan *plan;
    CHECK(tt_pmu_plan_create(&plan, TEN_EVENTS) == 0 && plan->pass_count == 2);
    for (int pass = 0; pass < 2; pass++) {
        struct tt_pmu_reader *reader = tt_pmu_reader_open(plan, plan->passes[pass], 0);
        tt_pmu_sample_take(reader, &before);
        spin(10000000);
        tt_pmu_sample_take(reader, &after);
        CHECK(!after.reading.has_times && after.reading.valid == plan->passes[pass]);
        TT_PMU_EACH(i, plan->passes[pass])
            CHECK(after.counts[i] - before.counts[i] - 20000000 < 1000);
        tt_pmu_reader_close(reader);
    }
    free(plan);
}

static void *loop_in_thread(void *unused) {
    check_loops("a second thread");
    return unused;
}

static void forks_and_threads(void) {
    pthread_t thread;
    CHECK(TimeTraceCounters_open(&set, "instructions") == 0);
    count_loop(5000000);
    TimeTraceCounters_start(set);
    pid_t child = fork_quietly();
    if (child == 0) {
        spin(1000000);
        TimeTraceCounters_stop(set);
        CHECK(exact("instructions", 0) - 2000000 < 5000);
        CHECK(pthread_create(&thread, NULL, loop_in_thread, NULL) == 0);
        check_loops("a forked child");
        CHECK(pthread_join(thread, NULL) == 0);
        exit(0);
    }
    CHECK(wait_for(child) == 0);
    TimeTraceCounters_stop(set);
    CHECK(exact("instructions", LAST) < 100000);
    check_loops("its parent");
}

static void check_refused(const char *label, const char *cause, const char *remedy) {
    uint64_t count;
    CHECK(TimeTraceCounters_read(set, label, 0, &count) == -ENODATA);
    CHECK(strstr(TimeTrace_errorMessage(), cause) && strstr(TimeTrace_errorMessage(), remedy));
}

static void sleep_ten_times(void) {
    CHECK(TimeTraceCounters_open(&set, "instructions,instructions:k,software,LLC-loads") == 0);
    TimeTraceCounters_start(set);
    for (int i = 0; i < 10; i++)
        usleep(1000);
    TimeTraceCounters_stop(set);
    CHECK(exact("context-switches", 0) - 10 <= 2);
    CHECK(exact("Wall-time", 0) >= 10000000 && exact("task-clock", 0) > 0);
}

static void at_paranoid_3(void) {
    sleep_ten_times();
    check_refused("instructions", "perf_event_paranoid is 3", "sudo sysctl kernel.perf_event_paranoid=2");
}

static void at_paranoid_2(void) {
    sleep_ten_times();
    CHECK(exact("instructions", 0) > 0);
    check_refused("instructions:k", "perf_event_paranoid is 2", "kernel.perf_event_paranoid=1");
    check_refused("cpu-migrations", "perf_event_paranoid is 2", "kernel.perf_event_paranoid=1");
    check_refused("LLC-loads", "does not have this event", "perf list");
}

static void at_paranoid_1(void) {
    sleep_ten_times();
    CHECK(exact("instructions:k", 0) > exact("instructions", 0));
    CHECK(exact("cpu-migrations", 0) == 0);
}

static pthread_barrier_t barrier;

static void *spin_and_sleep(void *unused) {
    pthread_barrier_wait(&barrier);
    spin(10000000);
    for (int i = 0; i < 20; i++)
        usleep(100);
    return unused;
}

/* One thread is there before the counters are, and one starts in the region. */
static void count_all_threads(void) {
    pthread_t old, young;
    pthread_barrier_init(&barrier, NULL, 3);
    CHECK(pthread_create(&old, NULL, spin_and_sleep, NULL) == 0);
    CHECK(TimeTraceCounters_open(&set, "instructions,task-clock,context-switches") == 0);
    CHECK(TimeTraceCounters_countAllThreads(set) == 0);
    TimeTraceCounters_start(set);
    CHECK(pthread_create(&young, NULL, spin_and_sleep, NULL) == 0);
    spin_and_sleep(NULL);
    CHECK(pthread_join(old, NULL) == 0 && pthread_join(young, NULL) == 0);
    TimeTraceCounters_stop(set);
    /* The guest's clock counts a nanosecond for each instruction. */
    CHECK(exact("context-switches", 0) >= 60 && exact("task-clock", 0) >= 60000000);
}

static void count_all_threads_exactly(void) {
    count_all_threads();
    CHECK(exact("instructions", 0) - 60000000 < 50000);
}

int main(void) {
    as_nobody(2, 0, by_system_call);
    as_nobody(2, 1, from_user_space);
    as_nobody(2, 1, cost_of_a_read);
    for (int user_access = 0; user_access < 2; user_access++) {
        as_nobody(2, user_access, multiplexing);
        as_nobody(2, user_access, each_pass_is_exact);
        as_nobody(2, user_access, forks_and_threads);
    }
    as_nobody(2, 1, count_all_threads_exactly);
    as_nobody(3, 1, count_all_threads);
    as_nobody(3, 1, at_paranoid_3);
    as_nobody(2, 1, at_paranoid_2);
    as_nobody(1, 1, at_paranoid_1);
    return 0;
}
