/* Regions, scopes and the switch, through the public header and the real kernel. */
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>

#include "lib/pmu/pages.h"
#include "support/unit.h"
#include "timetrace/counters.h"

enum { NET = TIMETRACE_COUNTERS_NET, LAST = TIMETRACE_COUNTERS_LAST };

static TimeTraceCounters *set;

static int open_set(void **state) {
    (void)state;
    fault_pages(1);
    return TimeTraceCounters_open(&set, "page-faults,context-switches,task-clock");
}

static int close_set(void **state) {
    (void)state;
    TimeTraceCounters_close(set);
    TimeTraceCounters_enable();
    return 0;
}

/* Exact, except where a sanitizer or an emulator adds faults of its own. */
static bool is_about(uint64_t count, uint64_t expected, uint64_t slack) {
    return count >= expected && count <= expected + (why_faults_are_inexact() ? 100000 : slack);
}

#define assert_faults(count, expected)         \
    do {                                       \
        uint64_t found = (count);              \
        if (!is_about(found, expected, 0))     \
            assert_int_equal(found, expected); \
    } while (0)

static uint64_t get(const char *label, int options) {
    uint64_t count = UINT64_MAX;
    assert_int_equal(TimeTraceCounters_read(set, label, options, &count), 0);
    return count;
}

static void count_faults(size_t pages) {
    TimeTraceCounters_start(set);
    fault_pages(pages);
    TimeTraceCounters_stop(set);
}

TEST(totals_accumulate_until_reset) {
    assert_int_equal(get("page-faults", 0), 0);
    count_faults(100);
    fault_pages(50);
    count_faults(23);
    assert_faults(get("page-faults", 0), 123);
    assert_int_equal(get("page-faults", NET), get("page-faults", 0));
    assert_faults(get("page-faults", LAST), 23);
    assert_int_equal(get("Regions", 0), 2);
    assert_int_equal(TimeTraceCounters_reset(set), 0);
    assert_int_equal(get("page-faults", 0) + get("Wall-time", 0) + get("Regions", 0), 0);
}

TEST(nested_regions_count_once_and_can_be_read_while_open) {
    TimeTraceCounters_start(set);
    fault_pages(10);
    count_faults(5);
    assert_faults(get("page-faults", LAST | NET), 5);
    fault_pages(2);
    assert_faults(get("page-faults", 0), 17);
    fault_pages(1);
    assert_int_equal(TimeTraceCounters_stop(set), 0);
    assert_faults(get("page-faults", LAST), 18);
    assert_faults(get("page-faults", 0), 18);
}

TEST(overhead_is_taken_off_and_never_below_zero) {
    for (int i = 0; i < 100; i++) {
        TimeTraceCounters_start(set);
        TimeTraceCounters_stop(set);
    }
    assert_true(get("task-clock", NET) < get("task-clock", 0));
    assert_true(get("Wall-time", NET) <= get("Wall-time", 0));
    assert_int_equal(get("Regions", 0), 100);
}

TEST(a_sleep_is_a_switch_and_wall_time) {
    TimeTraceCounters_start(set);
    usleep(20000);
    TimeTraceCounters_stop(set);
    assert_in_range(get("context-switches", 0), 1, 1000);
    assert_true(get("Wall-time", 0) > get("task-clock", 0));
}

TEST(misuse_is_explained) {
    uint64_t count = 7;
    TimeTraceCounters *none = set;
    assert_int_equal(TimeTraceCounters_stop(set), -EINVAL);
    assert_int_equal(TimeTraceCounters_read(set, "page-fault", 0, &count), -ENOENT);
    assert_contains(TimeTrace_errorMessage(), "did you mean page-faults?");
    assert_int_equal(TimeTraceCounters_read(set, "page-faults", 64, &count), -EINVAL);
    assert_int_equal(count, 7);
    assert_int_equal(TimeTraceCounters_open(&none, "cyles"), -EINVAL);
    assert_null(none);
    assert_int_equal(TimeTraceCounters_open(NULL, "cycles"), -EINVAL);
    assert_int_equal(TimeTraceCounters_start(none), -EINVAL);
    assert_string_equal(TimeTraceCounters_label(set, 2), "task-clock");
    assert_null(TimeTraceCounters_label(set, 3));
}

TEST(regions_nest_up_to_the_limit) {
    for (int i = 0; i < 1024; i++)
        assert_int_equal(TimeTraceCounters_start(set), 0);
    assert_int_equal(TimeTraceCounters_start(set), -EOVERFLOW);
    assert_int_equal(get("Regions", NET), 0);
    for (int i = 0; i < 1024; i++)
        assert_int_equal(TimeTraceCounters_stop(set), 0);
    assert_int_equal(get("Regions", 0), 1024);
}

static int open_descriptors(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    return folder && closedir(folder) == 0 ? count : -1;
}

static void *count_in_thread(void *pages) {
    count_faults(1);
    TimeTraceCounters_reset(set);
    count_faults((uintptr_t)pages);
    return (void *)(uintptr_t)get("page-faults", 0);
}

TEST(each_thread_has_its_own_totals_and_gives_back_its_descriptors) {
    pthread_t threads[4];
    count_faults(3);
    int descriptors = open_descriptors();
    for (uintptr_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, count_in_thread, (void *)(50 + i));
    for (uintptr_t i = 0; i < 4; i++) {
        void *count;
        pthread_join(threads[i], &count);
        assert_faults((uintptr_t)count, 50 + i);
    }
    assert_faults(get("page-faults", 0), 3);
    assert_int_equal(open_descriptors(), descriptors);
}

static pthread_barrier_t barrier;

static void *outlive_a_set(void *unused) {
    (void)unused;
    count_faults(1);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return (void *)(uintptr_t)get("Regions", 0);
}

TEST(closing_releases_what_other_threads_hold) {
    pthread_t thread;
    void *regions;
    int descriptors = open_descriptors();
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, outlive_a_set, NULL);
    pthread_barrier_wait(&barrier);
    TimeTraceCounters_close(set);
    assert_int_equal(open_descriptors(), descriptors);
    open_set(NULL);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, &regions);
    assert_int_equal((uintptr_t)regions, 0);
}

TEST(a_child_counts_itself_from_zero) {
    count_faults(5000);
    TimeTraceCounters_start(set);
    pid_t child = fork();
    if (child == 0) {
        fault_pages(1000);
        TimeTraceCounters_stop(set);
        uint64_t across_fork = get("page-faults", 0);
        count_faults(1);
        count_faults(40);
        _exit(is_about(across_fork, 1000, 200) && is_about(get("page-faults", LAST), 40, 0) ? 0 : 1);
    }
    int status;
    waitpid(child, &status, 0);
    TimeTraceCounters_stop(set);
    assert_int_equal(status, 0);
    assert_true(is_about(get("page-faults", LAST), 0, 200));
    count_faults(7);
    assert_true(is_about(get("page-faults", LAST), 7, 200));
}

static int cpus_allowed(void) {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    return CPU_COUNT(&mask);
}

struct seen {
    int calls, cpus;
    uint64_t total, own;
};

static void note(TimeTraceCounters *counters, void *context) {
    struct seen *seen = context;
    assert_ptr_equal(counters, set);
    *seen = (struct seen){seen->calls + 1, cpus_allowed(), get("page-faults", 0), get("page-faults", LAST)};
    fault_pages(1000);
}

TEST(scopes_nest_pin_restore_and_call_back) {
    struct seen outer = {0}, inner = {0};
    int cpus = cpus_allowed(), cpus_inside;
    {
        TimeTraceCounters_scope(set, note, &outer);
        fault_pages(10);
        {
            TimeTraceCounters_scope(set, note, &inner);
            fault_pages(4);
        }
        cpus_inside = cpus_allowed();
        fault_pages(1);
    }
    assert_int_equal(cpus_inside, 1);
    assert_int_equal(inner.cpus, 1);
    assert_int_equal(outer.cpus, cpus);
    assert_true(inner.calls == 1 && outer.calls == 1);
    assert_faults(inner.own, 4);
    assert_faults(inner.total, 14);
    assert_faults(outer.total, 15);
}

TEST(a_scope_outranks_stray_starts_and_stops) {
    {
        TimeTraceCounters_scope(set, NULL, NULL);
        assert_int_equal(TimeTraceCounters_stop(set), -EINVAL);
        TimeTraceCounters_start(set);
    }
    assert_int_equal(TimeTraceCounters_stop(set), -EINVAL);
    assert_int_equal(get("Regions", 0), 2);
}

TEST(nothing_begins_while_the_switch_is_off) {
    struct seen seen = {0};
    int cpus = cpus_allowed();
    TimeTraceCounters_disable();
    count_faults(5);
    {
        TimeTraceCounters_scope(set, note, &seen);
        assert_int_equal(cpus_allowed(), cpus);
    }
    assert_int_equal(seen.calls + get("page-faults", NET) + get("Regions", 0), 0);
    TimeTraceCounters_enable();
    count_faults(5);
    assert_int_equal(get("Regions", 0), 1);
}

static atomic_int callbacks;

static void finish_slowly(TimeTraceCounters *counters, void *context) {
    (void)counters, (void)context;
    usleep(20000);
    callbacks++;
}

static void *stay_in_scope(void *action) {
    TimeTraceCounters_scope(set, finish_slowly, NULL);
    pthread_barrier_wait(&barrier);
    if (action && strcmp(action, "disable") == 0)
        TimeTraceCounters_disable();
    else if (action)
        pthread_exit(NULL);
    return NULL;
}

TEST(off_waits_for_other_threads_scopes_but_not_its_own) {
    pthread_t threads[4];
    char *actions[] = {NULL, "disable", "disable", "exit"};
    pthread_barrier_init(&barrier, NULL, 5);
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, stay_in_scope, actions[i]);
    {
        TimeTraceCounters_scope(set, NULL, NULL);
        pthread_barrier_wait(&barrier);
        TimeTraceCounters_disable();
        assert_true(callbacks >= 1);
    }
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(callbacks, 3);
}

int main(void) {
#define CASE(name) cmocka_unit_test_setup_teardown(name, open_set, close_set)
    const struct CMUnitTest tests[] = {
        CASE(totals_accumulate_until_reset),
        CASE(nested_regions_count_once_and_can_be_read_while_open),
        CASE(overhead_is_taken_off_and_never_below_zero),
        CASE(a_sleep_is_a_switch_and_wall_time),
        CASE(misuse_is_explained),
        CASE(regions_nest_up_to_the_limit),
        CASE(each_thread_has_its_own_totals_and_gives_back_its_descriptors),
        CASE(closing_releases_what_other_threads_hold),
        CASE(a_child_counts_itself_from_zero),
        CASE(scopes_nest_pin_restore_and_call_back),
        CASE(a_scope_outranks_stray_starts_and_stops),
        CASE(nothing_begins_while_the_switch_is_off),
        CASE(off_waits_for_other_threads_scopes_but_not_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
