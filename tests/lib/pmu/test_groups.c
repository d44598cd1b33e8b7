/* Grouping, multiplexing and hybrid CPUs, against a made-up kernel. */
#include "lib/pmu/intervals.h"
#include "pmu/arch.h"
#include "timetrace/cpu.h"

TEST(passes_leave_room_for_the_watchdog) {
    fake_set_pmu(4, 1);
    plan = fake_plan(FAKE_MACHINE(TT_PMU_SKYLAKE), "r11,r12,r13,r14,page-faults,r15,r16,r17");
    assert_int_equal(plan->pass_count, 3);
    assert_int_equal(plan->passes[0], 0x17);
    assert_int_equal(plan->passes[1], 0x68);
    assert_int_equal(plan->passes[2], 0x80);
    reader = tt_pmu_reader_open(plan, plan->passes[1], 0);
    tt_pmu_sample_take(reader, &after);
    assert_int_equal(after.reading.valid, 0x68);
    assert_false(after.reading.has_times);
}

TEST(a_counter_that_can_never_fit_says_why) {
    fake_set_pmu(2, 1);
    plan = fake_plan(FAKE_MACHINE(TT_PMU_SKYLAKE), "PAPI_L1_TCM,cycles");
    assert_int_equal(plan->countable, 2);
    assert_contains(plan->counters[0].problem, "nmi_watchdog");
}

TEST(multiplexed_counts_are_scaled_or_not_counted) {
    fake_set_pmu(1, 0);
    begin(FAKE_MACHINE(TT_PMU_SKYLAKE), "r11,r12,r13,page-faults");
    assert_true(before.reading.has_times);
    fake_count(0x11, 300), fake_time(0x11, 1000, 750);
    fake_count(0x12, 100), fake_time(0x12, 1000, 250);
    fake_time(0x13, 1000, 0);
    fake_count(PERF_COUNT_SW_PAGE_FAULTS, 5), fake_time(PERF_COUNT_SW_PAGE_FAULTS, 1000, 1000);
    end_interval(99999);
    assert_count("r11", TT_PMU_SCALED, 400);
    assert_count("r12", TT_PMU_SCALED, 400);
    assert_count("r13", TT_PMU_NOT_COUNTED, 0);
    assert_count("page-faults", TT_PMU_EXACT, 5);
    fake_count(0x13, 7), fake_time(0x13, 10, 10);
    end_interval(10);
    assert_count("r13", TT_PMU_EXACT, 7);
}

TEST(multiplexing_by_another_user_is_noticed) {
    fake_set_pmu(4, 0);
    begin(FAKE_MACHINE(TT_PMU_SKYLAKE), "r11");
    fake_count(0x11, 9), fake_time(ALL, 5000, 5000);
    end_interval(5000);
    assert_false(after.reading.has_times);
    assert_count("r11", TT_PMU_EXACT, 9);
    fake_count(0x11, 100), fake_time(ALL, 1000, 500);
    end_interval(1000);
    assert_true(after.reading.has_times);
    assert_count("r11", TT_PMU_SCALED, 200);
}

TEST(losing_the_pmu_for_a_whole_first_interval_is_not_zero) {
    fake_set_pmu(4, 0);
    begin(FAKE_MACHINE(TT_PMU_SKYLAKE), "r11");
    fake_time(ALL, 5000, 5000);
    end_interval(5000);
    fake_time(ALL, 1000, 0);
    end_interval(1200);
    assert_count("r11", TT_PMU_NOT_COUNTED, 0);
}

static const struct tt_pmu_machine hybrid = {
    "/nonexistent", TT_PMU_GOLDEN_COVE, 2, {{"cpu_core", 4}, {"cpu_atom", 10}}};
static const uint64_t big = UINT64_C(4) << 32, small = UINT64_C(10) << 32;

TEST(a_short_stay_on_the_other_kind_of_core_is_not_zero) {
    fake_set_pmu(4, 0);
    begin(&hybrid, "r11");
    fake_count(0x11, 9), fake_time(ALL, 5000, 5000);
    end_interval(5000);
    assert_count("r11", TT_PMU_EXACT, 9);
    fake_time(ALL, 20000, 0);
    end_interval(20000);
    assert_count("r11", TT_PMU_NOT_COUNTED, 0);
}

TEST(an_event_that_one_kind_of_core_lacks_counts_on_the_other) {
    const uint64_t misses = 0x10000;
    fake_set_pmu(4, 0);
    fake.lacking = small | misses;
    begin(&hybrid, "L1-dcache-load-misses,instructions");
    fake_count(big | misses, 30), fake_count(big | 1, 100);
    fake_time(big | 1, 1000000, 1000000), fake_time(small | 1, 1000000, 0);
    end_interval(1000000);
    assert_count("L1-dcache-load-misses", TT_PMU_EXACT, 30);
    fake_count(big | misses, 30), fake_count(big | 1, 100), fake_count(small | 1, 50);
    fake_time(big | 1, 1000000, 500000), fake_time(small | 1, 1000000, 500000);
    end_interval(1000000);
    assert_count("L1-dcache-load-misses", TT_PMU_SCALED, 60);
    assert_count("instructions", TT_PMU_EXACT, 150);
}

TEST(hybrid_cores_are_added_unscaled) {
    fake_set_pmu(4, 0);
    begin(&hybrid, "ipc");
    assert_int_equal(reader->group_count, 2);
    fake_count(big, 100), fake_count(big | 1, 300), fake_time(big, 10000000, 7000000);
    fake_count(small, 50), fake_count(small | 1, 30), fake_time(small, 10000400, 2999900);
    end_interval(10000000);
    assert_false(after.reading.has_times);
    assert_count("cycles", TT_PMU_EXACT, 150);
    assert_count("instructions", TT_PMU_EXACT, 330);
    fake_count(big, 100), fake_time(big, 10000000, 5000100), fake_time(small, 10000000, 0);
    end_interval(10000000);
    assert_count("cycles", TT_PMU_SCALED, 200);
}

TEST(without_perf_the_threads_accounting_still_counts) {
    fake.refusal = EPERM;
    begin(FAKE_MACHINE(TT_PMU_SKYLAKE), "cycles,software");
    assert_int_equal(plan->countable, 0xe);
    assert_contains(plan->counters[0].problem, "perf_event_paranoid");
    for (int i = 0; i < 5; i++)
        usleep(2000);
    end_interval(1);
    assert_in_range(totals.counts[tt_pmu_plan_find(plan, "context-switches")], 1, 1000);
    assert_in_range(totals.counts[tt_pmu_plan_find(plan, "task-clock")], 1, 10000000000);
    assert_count("cpu-migrations", TT_PMU_NOT_COUNTED, 0);
}

TEST(a_thread_that_gets_no_descriptors_is_told) {
    fake_set_pmu(4, 0);
    plan = fake_plan(FAKE_MACHINE(TT_PMU_SKYLAKE), "ipc");
    fake.refusal = EMFILE;
    reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    assert_int_equal(tt_pmu_reader_status(reader), -EMFILE);
    assert_contains(TimeTrace_errorMessage(), "ulimit -n");
    end_interval(1);
    assert_count("cycles", TT_PMU_NOT_COUNTED, 0);
}

TEST(a_hybrid_cpu_is_never_read_from_user_space) {
    fake_set_pmu(4, 0);
    begin(&hybrid, "ipc,r11");
    assert_int_equal(reader->member_count, 5);
    for (int i = 0; i < reader->member_count; i++)
        assert_null(reader->members[i].page);
    FAKE_EACH(event) {
        assert_int_equal(event->attr.config1 & TT_PMU_USER_ACCESS_CONFIG1, 0);
    }
}

static bool counts_guests(const struct perf_event_attr *attr) {
    return !attr->exclude_guest;
}

static bool leaves_guests_out(const struct perf_event_attr *attr) {
    return attr->exclude_guest;
}

TEST(a_pmu_may_insist_on_leaving_guests_out_or_refuse_to) {
    for (int insists = 0; insists <= 1; insists++) {
        fake_set_pmu(4, 0);
        fake.refuses = insists ? counts_guests : leaves_guests_out;
        plan = fake_plan(FAKE_MACHINE(TT_PMU_OTHER_ARM), "ipc");
        assert_int_equal(plan->countable, 3);
        free(plan);
    }
    plan = NULL;
}

static bool names_a_kind(const struct perf_event_attr *attr) {
    return attr->config >> 32;
}

TEST(where_arms_driver_refuses_a_kind_of_core_each_pmu_counts_its_own_event) {
    make_pmus("for t in 8 9; do mkdir -p a$t/events a$t/format; echo $t >a$t/type; echo config:0-15 "
              ">a$t/format/event; echo event=0x11 >a$t/events/cpu_cycles; echo event=0x8 "
              ">a$t/events/inst_retired; done");
    fake_set_pmu(4, 0);
    fake.refuses = names_a_kind;
    begin(&(struct tt_pmu_machine){root, TT_PMU_OTHER_ARM, 2, {{"a8", 8}, {"a9", 9}}},
          "instructions,a9/cycles/,branches");
    assert_int_equal(plan->countable, 3);
    assert_int_equal(reader->group_count, 2);
    assert_int_equal(reader->groups[1].members[1].event.type, 9);
    fake_count(0x8, 100), fake_count(0x11, 7), fake_time(ALL, 1000, 1000);
    end_interval(1000);
    assert_count("instructions", TT_PMU_EXACT, 200);
    assert_count("a9/cycles/", TT_PMU_EXACT, 7);
}

TEST(the_watchdog_is_found_on_a_kind_of_core_that_the_thread_is_not_on) {
    TimeTraceCpuSet allowed, now;
    char commands[128];
    assert_int_equal(TimeTraceCpu_allowed(&allowed), 0);
    int first = TimeTraceCpuSet_next(&allowed, -1), second = TimeTraceCpuSet_next(&allowed, first);
    plan = NULL;
    if (second < 0)
        skip_because("it needs two CPUs");
    snprintf(commands, sizeof commands, "mkdir a b; echo %d >a/cpus; echo %d >b/cpus", first, second);
    make_pmus(commands);
    fake_set_pmu(2, 1);
    fake.held_on_cpu = second;
    assert_int_equal(TimeTraceCpu_pin(first), 0);
    plan = fake_plan(&(struct tt_pmu_machine){root, TT_PMU_GOLDEN_COVE, 2, {{"a", 4}, {"b", 10}}}, "ipc");
    assert_int_equal(TimeTraceCpu_save(&now) | TimeTraceCpu_restore(&allowed), 0);
    assert_int_equal(plan->pass_count, 2);
    assert_true(TimeTraceCpuSet_count(&now) == 1 && TimeTraceCpuSet_has(&now, first));
}

int main(void) {
#define CASE(name) cmocka_unit_test_teardown(name, finish)
    const struct CMUnitTest tests[] = {
        CASE(passes_leave_room_for_the_watchdog),
        CASE(a_counter_that_can_never_fit_says_why),
        CASE(multiplexed_counts_are_scaled_or_not_counted),
        CASE(multiplexing_by_another_user_is_noticed),
        CASE(losing_the_pmu_for_a_whole_first_interval_is_not_zero),
        CASE(a_short_stay_on_the_other_kind_of_core_is_not_zero),
        CASE(an_event_that_one_kind_of_core_lacks_counts_on_the_other),
        CASE(hybrid_cores_are_added_unscaled),
        CASE(without_perf_the_threads_accounting_still_counts),
        CASE(a_thread_that_gets_no_descriptors_is_told),
        CASE(a_hybrid_cpu_is_never_read_from_user_space),
        CASE(a_pmu_may_insist_on_leaving_guests_out_or_refuse_to),
        CASE(where_arms_driver_refuses_a_kind_of_core_each_pmu_counts_its_own_event),
        CASE(the_watchdog_is_found_on_a_kind_of_core_that_the_thread_is_not_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
