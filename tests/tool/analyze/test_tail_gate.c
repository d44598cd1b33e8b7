/* How often `diff --percentile 99 --fail-above 5` fails, on seeded made-up runs. */
#include <math.h>
#include <stdlib.h>

#include "analyze/diff.h"
#include "analyze/rows.h"
#include "support/unit.h"

enum { TRIALS = 200, TIMES = 1000 };

struct program {
    double stalls; /* the share of times that are 20 times as long, on both sides */
    double factor; /* of 4% of the times, after the change */
};

static unsigned short seed[3] = {1, 2, 3};

static double gaussian(void) {
    return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/* Times spread by 10%, and whole runs by 2%. */
static void add_run(struct tt_diff *diff, enum tt_side side, struct program program) {
    struct tt_samples times = {.keeps_order = true};
    double usual = 1e5 * exp(0.02 * gaussian());
    for (int i = 0; i < TIMES; i++) {
        double time = usual * exp(0.1 * gaussian()) * (erand48(seed) < program.stalls ? 20 : 1);
        time *= side == TT_AFTER && erand48(seed) < 0.04 ? program.factor : 1;
        assert_int_equal(tt_samples_add(&times, (tt_time)time), 0);
    }
    assert_int_equal(tt_diff_add_times(diff, side, "request", &times), 0);
    diff->runs[side]++;
    tt_samples_free(&times);
}

static int failures(size_t runs, struct program program) {
    int count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct tt_diff diff = {.percentile = 99, .planned_runs = {runs, runs}};
        for (size_t run = 0; run < 2 * runs; run++)
            add_run(&diff, run % 2, program);
        tt_diff_finish(&diff);
        count += diff.rows.items[0].judged.verdict == TT_SLOWER && diff.rows.items[0].judged.low > 5;
        tt_diff_free(&diff);
    }
    print_message("%zu runs a side, %g%% stalls, 4%% of times × %g: %d of %d fail\n", runs,
                  100 * program.stalls, program.factor, count, TRIALS);
    return count;
}

TEST(the_same_program_passes) {
    for (size_t runs = 1; runs <= 5; runs += 4) {
        assert_in_range(failures(runs, (struct program){0, 1}), 0, 2);
        /* The hardest case: p99 falls now among the stalls, and now below them. */
        assert_in_range(failures(runs, (struct program){0.01, 1}), 0, 2);
    }
}

TEST(a_slower_tail_fails) {
    assert_in_range(failures(1, (struct program){0, 2}), TRIALS - 10, TRIALS);
    assert_in_range(failures(5, (struct program){0, 2}), TRIALS - 4, TRIALS);
    assert_in_range(failures(5, (struct program){0.002, 2}), TRIALS - 10, TRIALS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_same_program_passes),
                                       cmocka_unit_test(a_slower_tail_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
