/* Top-down and other derived figures, against a made-up kernel. */
#include "lib/pmu/intervals.h"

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
        CASE(intels_top_down_events_are_led_by_slots_and_never_mapped),
        CASE(top_down_on_skylake),
        CASE(top_down_on_zen),
        CASE(top_down_on_neoverse),
        CASE(top_down_on_an_unknown_cpu_is_unavailable),
        CASE(figures_do_not_mix_privilege_levels),
        CASE(top_down_on_ice_lake_has_perfs_corrections),
        CASE(top_down_on_sapphire_rapids_has_perfs_corrections),
        CASE(on_zen_the_tlbs_miss_rate_is_named_for_its_second_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
