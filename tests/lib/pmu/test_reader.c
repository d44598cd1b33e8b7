/* Readers against the real kernel, with the counters that every machine has. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "lib/pmu/pages.h"
#include "pmu/builder.h"
#include "pmu/reader.h"
#include "pmu/sample.h"
#include "pmu/state.h"
#include "support/perf_probe.h"
#include "support/unit.h"

enum { FAULTS, SWITCHES, CLOCK };

static struct tt_pmu_plan *plan;
static struct tt_pmu_reader *reader;
static struct tt_pmu_sample before, after;

static int make_plan(void **state) {
    (void)state;
    fault_pages(1);
    memset(&before, 1, sizeof before);
    memset(&after, 1, sizeof after);
    return tt_pmu_plan_create(&plan, "page-faults,context-switches,task-clock");
}

static int finish(void **state) {
    (void)state;
    tt_pmu_reader_close(reader);
    reader = NULL;
    free(plan);
    return 0;
}

#define need_perf()                                              \
    do {                                                         \
        if (!is_perf_allowed())                                  \
            skip_because("perf_event_open is not allowed here"); \
        assert_false(plan->counters[FAULTS].from_usage);         \
    } while (0)

static uint64_t growth(int index) {
    return after.counts[index] - before.counts[index];
}

static uint64_t own_switches(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

TEST(switches_without_privilege_agree_with_the_kernels_accounting) {
    plan->counters[SWITCHES].from_usage = true;
    reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    assert_true(reader->switch_page || !is_perf_allowed());
    for (int i = 0; i < 40; i++) {
        if (i % 4 == 0)
            usleep(200);
        uint64_t least = own_switches();
        tt_pmu_sample_take(reader, &after);
        assert_in_range(after.counts[SWITCHES], least, own_switches());
    }
}

static pthread_barrier_t barrier;
static pid_t worker_tid;

static void *work(void *unused) {
    worker_tid = (pid_t)syscall(SYS_gettid);
    fault_pages(1);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    fault_pages(300);
    for (int i = 0; i < 3; i++)
        usleep(2000);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void count_a_worker(void) {
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, work, NULL);
    pthread_barrier_wait(&barrier);
    reader = tt_pmu_reader_open(plan, UINT32_MAX, worker_tid);
    tt_pmu_sample_take(reader, &before);
    pthread_barrier_wait(&barrier);
    fault_pages(1000);
    pthread_barrier_wait(&barrier);
    tt_pmu_sample_take(reader, &after);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&barrier);
    assert_int_equal(after.reading.valid, 7);
    assert_in_range(growth(FAULTS), 300, 999);
    assert_in_range(growth(SWITCHES), 1, 1000);
    assert_true(growth(CLOCK) > 0);
}

TEST(counts_another_thread) {
    need_perf();
    count_a_worker();
}

TEST(counts_another_thread_without_perf) {
    if (why_faults_are_inexact())
        skip_because(why_faults_are_inexact());
    for (int i = 0; i < plan->count; i++)
        plan->counters[i].from_usage = true;
    count_a_worker();
}

TEST(files_opened_after_closing_every_descriptor_are_left_alone) {
    need_perf();
    reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    int ours = reader->members[0].fd, pipe_fds[2];
    char byte;
    if (sysconf(_SC_OPEN_MAX) < 1024)
        skip_because("the limit on descriptors is too low to keep ours apart");
    for (int i = 0; i < reader->member_count; i++)
        close(reader->members[i].fd);
    assert_return_code(pipe2(pipe_fds, O_NONBLOCK), errno);
    assert_int_equal(write(pipe_fds[1], "x", 1), 1);
    errno = 0;
    tt_pmu_sample_take(reader, &after);
    assert_int_equal(errno, 0);
    assert_false(after.reading.valid >> FAULTS & 1);

    assert_int_equal(dup2(pipe_fds[0], ours), ours);
    tt_pmu_sample_take(reader, &after);
    tt_pmu_reader_close(reader);
    reader = NULL;
    assert_int_equal(read(ours, &byte, 1), 1);
    close(ours), close(pipe_fds[0]), close(pipe_fds[1]);
}

TEST(another_readers_descriptor_is_not_taken_for_ours) {
    need_perf();
    reader = tt_pmu_reader_open(plan, 1 << FAULTS, 0);
    close(reader->members[0].fd);
    struct tt_pmu_reader *other = tt_pmu_reader_open(plan, 1 << CLOCK, 0);
    assert_int_equal(other->members[0].fd, reader->members[0].fd);
    tt_pmu_sample_take(reader, &after);
    assert_int_equal(after.reading.valid, 0);
    tt_pmu_reader_close(reader);
    tt_pmu_sample_take(reader = other, &after);
    assert_int_equal(after.reading.valid, 1 << CLOCK);
}

static volatile sig_atomic_t handled, went_wrong;

static bool is_in_order(struct tt_pmu_sample *last) {
    struct tt_pmu_sample now;
    tt_pmu_sample_take(reader, &now);
    bool is_good = now.reading.valid == 7;
    for (int i = 0; i < 3; i++)
        is_good &= now.counts[i] >= last->counts[i];
    *last = now;
    return is_good;
}

static void open_and_read(int signal) {
    (void)signal;
    tt_pmu_reader_close(tt_pmu_reader_open(plan, 1 << FAULTS, 0));
    went_wrong |= !is_in_order(&after);
    handled++;
}

TEST(a_handler_may_open_read_and_close) {
    plan->counters[SWITCHES].from_usage = true;
    reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    before = after = (struct tt_pmu_sample){0};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = open_and_read}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    bool is_good = true;
    while (handled < 30)
        is_good &= is_in_order(&before);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_true(is_good && !went_wrong);
}

int main(void) {
#define CASE(name) cmocka_unit_test_setup_teardown(name, make_plan, finish)
    const struct CMUnitTest tests[] = {
        CASE(switches_without_privilege_agree_with_the_kernels_accounting),
        CASE(counts_another_thread),
        CASE(counts_another_thread_without_perf),
        CASE(files_opened_after_closing_every_descriptor_are_left_alone),
        CASE(another_readers_descriptor_is_not_taken_for_ours),
        CASE(a_handler_may_open_read_and_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
