/* CPU lists, and the public calls against this machine's kernel. */
#include "support/unit.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "base/array.h"
#include "cpu/set.h"

TEST(lists_read_as_people_type_them) {
    static const char *const cases[][2] = {
        {"", ""},
        {"\n", ""},
        {"3,0-1,2", "0-3"},
        {" 1 - 3 , 08,\r\n", "1-3,8"},
        {"0,64", "0,64"},
        {"\xef\xbb\xbf"
         "5-5",
         "5"},
        {"1-7:3", "1,4,7"},
        {"0-9:2/4", "0-1,4-5,8-9"},
        {"8191", "8191"},
        {"0-8191", "0-8191"},
    };
    for (size_t i = 0; i < TT_COUNT(cases); i++) {
        TimeTraceCpuSet set;
        char text[32];
        assert_int_equal(TimeTraceCpuSet_parse(&set, cases[i][0]), 0);
        TimeTraceCpuSet_format(&set, text, sizeof text);
        assert_string_equal(text, cases[i][1]);
    }
}

TEST(a_bad_list_names_its_fault_and_leaves_the_set_alone) {
    static const char *const cases[][2] = {
        {"0,3-1", "\"3-1\" runs backwards"},
        {"8192", "past CPU 8191"},
        {"0-4294967297", "past CPU 8191"},
        {"0,x,2", "\"x\" is not a number"},
        {"-1", "is not a number"},
        {"1-", "is not a number"},
        {"1,,2", "is not a number"},
        {"1 2", "is not a number"},
        {"1.5", "is not a number"},
        {"0xf", "is a mask"},
        {"0-7:0", "step"},
        {"0-7:3/2", "step"},
        {NULL, "NULL"},
    };
    for (size_t i = 0; i < TT_COUNT(cases); i++) {
        TimeTraceCpuSet set = {0};
        TimeTraceCpuSet_add(&set, 9);
        assert_int_equal(TimeTraceCpuSet_parse(&set, cases[i][0]), -EINVAL);
        assert_contains(TimeTrace_errorMessage(), cases[i][1]);
        assert_string_equal(tt_cpu_set_brief(&set).text, "9");
    }
}

TEST(a_list_may_have_65536_bytes) {
    static char list[65538];
    TimeTraceCpuSet set;
    memset(list, '0', 65536);
    assert_int_equal(TimeTraceCpuSet_parse(&set, list), 0);
    list[65536] = '0';
    assert_int_equal(TimeTraceCpuSet_parse(&set, list), -EINVAL);
    assert_contains(TimeTrace_errorMessage(), "longer than 65536 bytes");
}

TEST(any_set_survives_being_written_and_read) {
    static char text[TT_CPU_LIST_ROOM];
    uint64_t seed = 7;
    for (int round = 0; round < 20; round++) {
        TimeTraceCpuSet set = {0}, back;
        int count = 0;
        /* The first round makes the longest list. */
        for (int cpu = 0; cpu < TIMETRACE_MAX_CPUS; cpu++)
            if (round ? random_next(&seed) % 20 < (uint64_t)round : cpu % 3 != 2)
                count += TimeTraceCpuSet_add(&set, cpu) == 0;
        assert_int_equal(TimeTraceCpuSet_count(&set), count);
        assert_true(TimeTraceCpuSet_format(&set, text, sizeof text) < sizeof text);
        assert_int_equal(TimeTraceCpuSet_parse(&back, text), 0);
        assert_memory_equal(&set, &back, sizeof set);
    }
}

TEST(sets_mind_their_bounds) {
    TimeTraceCpuSet set;
    char text[5];
    TimeTraceCpuSet_parse(&set, "0,63-64,8191");
    assert_int_equal(TimeTraceCpuSet_format(&set, NULL, 0), 12);
    assert_int_equal(TimeTraceCpuSet_format(&set, text, sizeof text), 12);
    assert_string_equal(text, "0,63");
    assert_int_equal(TimeTraceCpuSet_add(&set, 8192), -EINVAL);
    assert_false(TimeTraceCpuSet_has(&set, -1) || TimeTraceCpuSet_has(&set, 8192));
    assert_int_equal(TimeTraceCpuSet_next(&set, -5), 0);
    assert_int_equal(TimeTraceCpuSet_next(&set, 64), 8191);
    assert_int_equal(TimeTraceCpuSet_next(&set, INT32_MAX), -1);
}

TEST(pinning_moves_the_thread_and_restoring_frees_it) {
    TimeTraceCpuSet saved, now, siblings;
    assert_int_equal(TimeTraceCpu_save(&saved), 0);
    TT_EACH_CPU(cpu, &saved) {
        assert_int_equal(TimeTraceCpu_pin(cpu), 0);
        assert_int_equal(sched_getcpu(), cpu);
        assert_int_equal(TimeTraceCpu_current(), cpu);
        assert_int_equal(TimeTraceCpu_siblings(cpu, &siblings), 0);
        assert_true(TimeTraceCpuSet_has(&siblings, cpu) && TimeTraceCpu_node(cpu) >= 0);
    }
    assert_int_equal(TimeTraceCpu_pinList("8191"), -EINVAL);
    assert_int_equal(TimeTraceCpu_siblings(-1, &siblings), -EINVAL);
    assert_int_equal(TimeTraceCpu_node(8191), -EINVAL);
    assert_int_equal(TimeTraceCpu_restore(&saved), 0);
    assert_int_equal(TimeTraceCpu_save(&now), 0);
    assert_memory_equal(&now, &saved, sizeof now);
}

static void *claim(void *result) {
    *(int *)result = TimeTraceCpu_claimCore();
    return NULL;
}

TEST(threads_of_a_pinned_parent_race_for_cores_and_never_share_one) {
    enum { THREADS = 12 };
    TimeTraceCpuSet saved, allowed, siblings, taken = {0};
    pthread_t threads[THREADS];
    int cpus[THREADS], refused = 0;
    assert_int_equal(TimeTraceCpu_save(&saved), 0);
    assert_int_equal(TimeTraceCpu_pin(TimeTraceCpu_current()), 0);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, claim, &cpus[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        if (cpus[i] == -EBUSY) {
            refused++;
            continue;
        }
        assert_false(TimeTraceCpuSet_has(&taken, cpus[i]));
        assert_int_equal(TimeTraceCpu_siblings(cpus[i], &siblings), 0);
        tt_cpu_set_join(&taken, &siblings);
        assert_int_equal(TimeTraceCpu_releaseCore(cpus[i]), 0);
    }
    assert_int_equal(TimeTraceCpu_allowed(&allowed), 0);
    assert_int_equal(tt_cpu_set_first_outside(&saved, &allowed), -1);
    if (refused)
        assert_int_equal(tt_cpu_set_first_outside(&allowed, &taken), -1);
    assert_int_equal(TimeTraceCpu_restore(&saved), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_read_as_people_type_them),
        cmocka_unit_test(a_bad_list_names_its_fault_and_leaves_the_set_alone),
        cmocka_unit_test(a_list_may_have_65536_bytes),
        cmocka_unit_test(any_set_survives_being_written_and_read),
        cmocka_unit_test(sets_mind_their_bounds),
        cmocka_unit_test(pinning_moves_the_thread_and_restoring_frees_it),
        cmocka_unit_test(threads_of_a_pinned_parent_race_for_cores_and_never_share_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
