/* Grouping, multiplexing, hybrid CPUs and top-down, against a made-up kernel. */
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "lib/pmu/fake_kernel.h"
#include "pmu/arch.h"
#include "pmu/figures.h"
#include "pmu/sample.h"
#include "timetrace/cpu.h"

#define ALL UINT64_MAX

static struct tt_pmu_plan *plan;
static struct tt_pmu_reader *reader;
static struct tt_pmu_sample before, after;
static struct tt_pmu_totals totals;

static void begin(const struct tt_pmu_machine *machine, const char *list) {
    plan = fake_plan(machine, list);
    reader = tt_pmu_reader_open(plan, UINT32_MAX, 0);
    tt_pmu_sample_take(reader, &before);
}

static void end_interval(uint64_t wall_ns) {
    tt_pmu_sample_take(reader, &after);
    totals = (struct tt_pmu_totals){0};
    tt_pmu_totals_add(&totals, &before, &after, wall_ns);
    before = after;
}

static char root[32];

/* Runs shell commands in a made-up folder of PMUs, and gives what stands before its /sys. */
static const char *make_pmus(const char *commands) {
    char line[1024];
    assert_non_null(mkdtemp(strcpy(root, "/tmp/timetrace-test-XXXXXX")));
    snprintf(line, sizeof line, "set -e; d=%s/sys/bus/event_source/devices; mkdir -p $d; cd $d; %s", root,
             commands);
    assert_int_equal(system(line), 0);
    return root;
}

static int finish(void **state) {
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

static void assert_count(const char *label, enum tt_pmu_quality quality, uint64_t expected) {
    uint64_t count;
    assert_int_equal(tt_pmu_totals_get(&totals, tt_pmu_plan_find(plan, label), &count), quality);
    assert_int_equal(count, expected);
}

static double figure(const char *name) {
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

static void count_all(const uint64_t (*pairs)[2]) {
    for (; (*pairs)[1]; pairs++)
        fake_count((*pairs)[0], (*pairs)[1]);
    fake_time(ALL, 1000, 1000);
    end_interval(1000);
}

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

TEST(intels_top_down_events_are_led_by_slots_and_never_mapped) {
    fake_set_pmu(8, 0);
    begin(FAKE_MACHINE(TT_PMU_ICE_LAKE), "cycles,r8000,r8100");
    assert_int_equal(plan->passes[0], 7);
    assert_int_equal(reader->group_count, 2);
    assert_int_equal(reader->groups[1].members[0].event.config, 0x400);
    assert_null(reader->groups[1].members[0].page);
    count_all((const uint64_t[][2]){{0x400, 500}, {0x8000, 200}, {0x8100, 30}, {0}});
    assert_count("r8000", TT_PMU_EXACT, 200);
    assert_count("r8100", TT_PMU_EXACT, 30);
}

TEST(top_down_on_skylake) {
    fake_set_pmu(5, 0);
    begin(FAKE_MACHINE(TT_PMU_SKYLAKE), "topdown");
    assert_int_equal(plan->passes[0] & 0x1f, 0x1f);
    count_all((const uint64_t[][2]){{0, 1000},
                                    {1, 1500},
                                    {0x019c, 800},
                                    {0x02c2, 1600},
                                    {0x010e, 1800},
                                    {0x010d, 50},
                                    {0x0400019c, 120},
                                    {0x140014a3, 200},
                                    {0x40a6, 40},
                                    {0x040004a3, 300},
                                    {0x02a6, 100},
                                    {0x04a6, 100},
                                    {0x02d1, 30},
                                    {0x10d1, 10},
                                    {0x20d1, 3},
                                    {0}});
    assert_figure("retiring", 40);
    assert_figure("bad-speculation", 10);
    assert_figure("front-end-bound", 20);
    assert_figure("back-end-bound", 30);
    assert_figure("fetch-latency", 12);
    assert_figure("memory-bound", 15);
    assert_figure("IPC", 1.5);
    assert_figure("GHz", 1);
    assert_figure("L2-miss-rate", 25);
    assert_figure("L3-MPKI", 2);
}

TEST(top_down_on_zen) {
    fake_set_pmu(6, 0);
    begin(FAKE_MACHINE(TT_PMU_ZEN5), "topdown");
    assert_int_equal(plan->passes[0] & 0x3f, 0x3f);
    count_all((const uint64_t[][2]){{0x76, 1000},
                                    {0xc1, 2000},
                                    {0x07aa, 2400},
                                    {0x1000001a0, 1600},
                                    {0x100001ea0, 3200},
                                    {0x1000060a0, 800},
                                    {0x1080001a0, 150},
                                    {0xa2d6, 300},
                                    {0x02d6, 400},
                                    {0}});
    assert_figure("retiring", 25);
    assert_figure("bad-speculation", 5);
    assert_figure("front-end-bound", 20);
    assert_figure("back-end-bound", 40);
    assert_figure("SMT-contention", 10);
    assert_figure("fetch-latency", 15);
    assert_figure("memory-bound", 30);
}

TEST(top_down_on_neoverse) {
    fake_set_pmu(7, 0);
    begin(&(struct tt_pmu_machine){make_pmus("mkdir -p arm/caps; echo 0x00000008 >arm/caps/slots"),
                                   TT_PMU_NEOVERSE_V2,
                                   1,
                                   {{"arm", 8}}},
          "topdown");
    count_all((const uint64_t[][2]){
        {0, 1000}, {0x3e, 1600}, {0x3d, 2400}, {0x3f, 4000}, {0x10, 10}, {0x3a, 900}, {0x3b, 1000}, {0}});
    assert_figure("retiring", 45);
    assert_figure("bad-speculation", 5 + 4);
    assert_figure("front-end-bound", 20 - 1);
    assert_figure("back-end-bound", 30 - 3);
    assert_true(isnan(figure("memory-bound")));
}

TEST(top_down_on_an_unknown_cpu_is_unavailable) {
    fake_set_pmu(8, 0);
    begin(FAKE_MACHINE(TT_PMU_OTHER_ZEN), "topdown");
    count_all((const uint64_t[][2]){{0, 1000}, {1, 2000}, {0}});
    assert_true(isnan(figure("retiring")) && isnan(figure("bad-speculation")) &&
                isnan(figure("back-end-bound")));
    assert_figure("IPC", 2);
}

TEST(figures_do_not_mix_privilege_levels) {
    fake_set_pmu(8, 0);
    begin(FAKE_MACHINE(TT_PMU_SKYLAKE), "cycles:k,instructions");
    count_all((const uint64_t[][2]){{0, 1000}, {1, 2000}, {0}});
    assert_figure("IPC", -1);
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

static void count_top_down(enum tt_pmu_family family) {
    make_pmus("mkdir -p cpu/events; cd cpu; echo 4 >type; cd events; echo config=0x400 >slots; n=0; for e in "
              "retiring bad-spec fe-bound be-bound; do echo config=0x8${n}00 >topdown-$e; n=$((n+1)); done; "
              "echo config=0x8600 >topdown-fetch-lat");
    fake_set_pmu(8, 0);
    begin(&(struct tt_pmu_machine){root, family, 1, {{"cpu", 4}}}, "topdown");
    count_all((const uint64_t[][2]){{0x400, 1000},
                                    {0x8000, 400},
                                    {0x8100, 100},
                                    {0x8200, 200},
                                    {0x8300, 300},
                                    {0x8600, 150},
                                    {0x0500019c, 30},
                                    {0x100d, 20},
                                    {0x10ad, 30},
                                    {0x0104010d, 10},
                                    {0}});
}

TEST(top_down_on_ice_lake_has_perfs_corrections) {
    count_top_down(TT_PMU_ICE_LAKE);
    assert_figure("front-end-bound", 20 - 2);
    assert_figure("back-end-bound", 30 + 5);
    assert_figure("fetch-latency", 15 - 2);
    assert_figure("bad-speculation", 100 - 40 - 18 - 35);
}

TEST(top_down_on_sapphire_rapids_has_perfs_corrections) {
    count_top_down(TT_PMU_GOLDEN_COVE);
    assert_figure("front-end-bound", 20 - 3);
    assert_figure("back-end-bound", 30);
    assert_figure("fetch-latency", 15 - 3);
    assert_figure("bad-speculation", 100 - 40 - 17 - 30);
}

TEST(on_zen_the_tlbs_miss_rate_is_named_for_its_second_level) {
    fake_set_pmu(4, 0);
    begin(FAKE_MACHINE(TT_PMU_ZEN4), "dTLB-loads,dTLB-load-misses");
    count_all((const uint64_t[][2]){{3, 1000}, {0x10003, 250}, {0}});
    assert_figure("L2-dTLB-miss-rate", 25);
    assert_figure("dTLB-miss-rate", -1);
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
        CASE(intels_top_down_events_are_led_by_slots_and_never_mapped),
        CASE(top_down_on_skylake),
        CASE(top_down_on_zen),
        CASE(top_down_on_neoverse),
        CASE(top_down_on_an_unknown_cpu_is_unavailable),
        CASE(figures_do_not_mix_privilege_levels),
        CASE(without_perf_the_threads_accounting_still_counts),
        CASE(a_thread_that_gets_no_descriptors_is_told),
        CASE(a_hybrid_cpu_is_never_read_from_user_space),
        CASE(a_pmu_may_insist_on_leaving_guests_out_or_refuse_to),
        CASE(where_arms_driver_refuses_a_kind_of_core_each_pmu_counts_its_own_event),
        CASE(the_watchdog_is_found_on_a_kind_of_core_that_the_thread_is_not_on),
        CASE(top_down_on_ice_lake_has_perfs_corrections),
        CASE(top_down_on_sapphire_rapids_has_perfs_corrections),
        CASE(on_zen_the_tlbs_miss_rate_is_named_for_its_second_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
