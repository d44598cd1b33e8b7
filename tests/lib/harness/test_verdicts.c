/* How often the verdicts are right, on seeded made-up timings. It prints the table in docs/benchmarks.md. */
#include <math.h>
#include <stdlib.h>

#include "harness/summary.h"
#include "support/unit.h"

enum { RUNS = 1000 };
enum kind { STEADY, INTERRUPTED, BURSTY, COARSE, KINDS };

static double uniform(uint64_t *seed) {
    return (double)(random_next(seed) >> 11) / 0x1p53;
}

static void add_trial(struct tt_bench_case *item, double time_ns) {
    struct tt_bench_trial *trial = tt_array_push(&item->trials);
    if (!trial)
        abort();
    *trial = (struct tt_bench_trial){.time_ns = time_ns, .own_ns = time_ns};
}

/* Frees the cases, and gives the second one's summary. */
static struct tt_bench_summary conclude(struct tt_bench_case *cases) {
    cases[0].batch = cases[1].batch = 1;
    assert_int_equal(tt_bench_summarize(cases, 2), 0);
    tt_bench_case_free(&cases[0]);
    tt_bench_case_free(&cases[1]);
    return cases[1].summary;
}

static double made_up_time(enum kind kind, double work, uint64_t *seed) {
    double time = work * (1 + 0.1 * uniform(seed));
    if (kind == INTERRUPTED)
        return uniform(seed) < 0.01 ? 3 * time : time;
    if (kind == BURSTY)
        return uniform(seed) < 0.1 ? 11 * time : time;
    return kind == COARSE ? 10 * floor(time / 50 / 10 + uniform(seed)) : time;
}

struct shares {
    double different, slower, same, unclear; /* percent */
};

static struct shares shares_of(enum kind kind, double ratio, int rounds) {
    uint64_t seed = 5;
    int called[TT_BENCH_SLOWER + 1] = {0};
    for (int run = 0; run < RUNS; run++) {
        struct tt_bench_case cases[2] = {0};
        cases[0].clock_step_ns = cases[1].clock_step_ns = kind == COARSE ? 10 : 0;
        for (int round = 0; round < rounds; round++) {
            double mood = 1000 + 500 * uniform(&seed);
            add_trial(&cases[0], made_up_time(kind, mood, &seed));
            add_trial(&cases[1], made_up_time(kind, mood * ratio, &seed));
        }
        called[conclude(cases).verdict]++;
    }
    return (struct shares){100.0 * (called[TT_BENCH_FASTER] + called[TT_BENCH_SLOWER]) / RUNS,
                           100.0 * called[TT_BENCH_SLOWER] / RUNS, 100.0 * called[TT_BENCH_SAME] / RUNS,
                           100.0 * called[TT_BENCH_UNCLEAR] / RUNS};
}

TEST(a_wrong_verdict_is_rare_whatever_the_noise) {
    static const char *const names[KINDS] = {"Steady", "Interrupted", "Bursty", "Coarse"};
    static const int rounds[] = {7, 50, 500};
    for (enum kind kind = 0; kind < KINDS; kind++) {
        for (size_t i = 0; i < TT_COUNT(rounds); i++) {
            struct shares equal = shares_of(kind, 1, rounds[i]), more = shares_of(kind, 1.05, rounds[i]);
            print_message("| %s | %d | %.1f%% | %.1f%% | %.1f%% | %.1f%% |\n", names[kind], rounds[i],
                          equal.different, more.slower, more.unclear, 100 - more.slower - more.unclear);
            assert_true(equal.different <= 1.5);
            assert_true(more.slower + more.unclear >= 98.5);
            if (kind == STEADY && rounds[i] >= 50)
                assert_true(equal.same >= 99 && more.slower >= 99);
        }
    }
}

TEST(a_tenth_less_is_faster) {
    struct shares shares = shares_of(STEADY, 0.9, 50);
    assert_true(shares.different >= 99 && shares.slower == 0);
}

TEST(one_or_two_trials_cannot_tell) {
    assert_true(shares_of(STEADY, 2, 1).unclear == 100);
    assert_true(shares_of(STEADY, 1, 2).unclear >= 90);
}

/* The second takes `usual`, and `burst` more in every `period`th trial. */
static struct tt_bench_summary against_100(double usual, double burst, int period, int rounds, double step) {
    struct tt_bench_case cases[2] = {{.clock_step_ns = step}, {.clock_step_ns = step}};
    for (int round = 1; round <= rounds; round++) {
        add_trial(&cases[0], 100);
        add_trial(&cases[1], usual + (round % period ? 0 : burst));
    }
    return conclude(cases);
}

TEST(work_in_bursts_counts_in_full_and_is_flagged) {
    struct tt_bench_summary summary = against_100(50, 400, 4, 200, 0);
    assert_int_equal(summary.verdict, TT_BENCH_SLOWER);
    assert_true(summary.ratio.value == 1.5 && summary.time_ns.value == 150 && summary.median_ns == 50);
    assert_true(summary.skewed);
    assert_false(against_100(150, 0, 1, 200, 0).skewed);
}

TEST(a_burst_that_was_seen_once_is_neither_dropped_nor_believed) {
    struct tt_bench_summary summary = against_100(50, 20000, 200, 200, 0);
    assert_int_equal(summary.verdict, TT_BENCH_UNCLEAR);
    assert_int_equal(summary.doubt, TT_BENCH_BURSTS);
}

TEST(a_verdict_that_rests_on_leaving_out_one_sides_time_is_withheld) {
    for (int is_fair = 0; is_fair < 2; is_fair++) {
        struct tt_bench_case cases[2] = {0};
        for (int round = 0; round < 20; round++) {
            add_trial(&cases[0], 400);
            add_trial(&cases[1], 320);
            cases[0].trials.items[round].own_ns /= 2;
            cases[1].trials.items[round].own_ns /= 1 + is_fair;
        }
        struct tt_bench_summary summary = conclude(cases);
        assert_int_equal(summary.verdict, is_fair ? TT_BENCH_FASTER : TT_BENCH_UNCLEAR);
        assert_int_equal(summary.doubt, is_fair ? TT_BENCH_NO_DOUBT : TT_BENCH_OTHER_PROCESSES);
    }
}

TEST(equal_readings_are_the_same_only_on_a_clock_that_could_have_told) {
    assert_int_equal(against_100(100, 0, 1, 200, 1).verdict, TT_BENCH_SAME);
    assert_int_equal(against_100(100, 0, 1, 200, 10).doubt, TT_BENCH_COARSE);
    assert_int_equal(against_100(110, 0, 1, 200, 10).doubt, TT_BENCH_COARSE);
    assert_int_equal(against_100(130, 0, 1, 200, 10).verdict, TT_BENCH_SLOWER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_verdict_is_rare_whatever_the_noise),
        cmocka_unit_test(a_tenth_less_is_faster),
        cmocka_unit_test(one_or_two_trials_cannot_tell),
        cmocka_unit_test(work_in_bursts_counts_in_full_and_is_flagged),
        cmocka_unit_test(a_burst_that_was_seen_once_is_neither_dropped_nor_believed),
        cmocka_unit_test(a_verdict_that_rests_on_leaving_out_one_sides_time_is_withheld),
        cmocka_unit_test(equal_readings_are_the_same_only_on_a_clock_that_could_have_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
