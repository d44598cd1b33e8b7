/* What no script can make the recorder write on demand: its own time, context switches and counts. */
#include <math.h>
#include <stdlib.h>

#include "analyze/diff.h"
#include "read/spans.h"
#include "tool/analyze/scene.h"

static void count(struct planned *planned, uint32_t counted, uint64_t cycles, uint64_t instructions) {
    planned->counts = malloc(sizeof *planned->counts);
    *planned->counts = (struct tt_counts){.counted = counted, .values = {cycles, instructions}};
}

static const struct tt_summary_row *row_named(const struct tt_summary *summary, enum tt_row_kind kind,
                                              const char *name) {
    for (size_t i = 0; i < summary->rows.count; i++)
        if (summary->rows.items[i].kind == kind && strcmp(summary->rows.items[i].name, name) == 0)
            return &summary->rows.items[i];
    fail_msg("no row is named %s", name);
    abort();
}

#define assert_ns(time, nanoseconds) assert_float_equal((double)(time) / TT_TIME_PER_NS, nanoseconds, 1e-3)

TEST(the_recorders_own_time_is_in_no_figure) {
    struct scene *scene = open_scene();
    add(scene, 0, 0, TT_EVENT_BEGIN, "outer", 0);
    add(scene, 0, 10, TT_EVENT_BEGIN, "inner", 0);
    add(scene, 0, 5020, TT_EVENT_POINT, "work", 0)->event.overhead = 50000;
    add(scene, 0, 30, TT_EVENT_END, "", 0);
    add(scene, 0, 740, TT_EVENT_END, "", 0)->event.overhead = 7000;

    struct tt_summary summary;
    assert_int_equal(tt_summary_make(&summary, cursor_of(scene->trace), &(struct tt_summary_options){0}), 0);
    assert_ns(row_named(&summary, TT_ROW_STEP, "work")->time.max, 20);
    assert_ns(row_named(&summary, TT_ROW_SPAN, "inner")->time.max, 50);
    assert_ns(row_named(&summary, TT_ROW_SPAN, "outer")->time.max, 100);
    assert_ns(row_named(&summary, TT_ROW_SPAN, "outer")->self, 50);
    assert_ns(summary.overhead, 5700);
    tt_summary_free(&summary);

    assert_int_equal(
        tt_summary_make(&summary, cursor_of(scene->trace), &(struct tt_summary_options){.from = "outer"}), 0);
    assert_ns(row_named(&summary, TT_ROW_STEP, "end outer")->since->max, 100);
    tt_summary_free(&summary);

    struct tt_slow slow;
    struct tt_request_words words = {.span = "outer"};
    struct tt_slow_options options = {.percentile = 99};
    find_slow(&slow, scene, &words, &options);
    assert_ns(slow.latency.max, 100);
    forget_slow(&slow);
    stop_reading(scene->trace);
}

TEST(counters_are_averaged_over_the_steps_and_spans_that_they_ran_in) {
    struct scene *scene = open_scene();
    assert_int_equal(tt_intern_add(&scene->trace->counters, "cycles:u", 8), 0);
    assert_int_equal(tt_intern_add(&scene->trace->counters, "instructions:u", 14), 1);
    scene->trace->cycles_counter = 0;
    scene->trace->instructions_counter = 1;
    for (uint64_t i = 1; i <= 3; i++) {
        count(add(scene, 0, 1, TT_EVENT_BEGIN, "outer", 0), 3, 9999, 9999);
        count(add(scene, 0, 1, TT_EVENT_BEGIN, "inner", 0), 3, 10, 10);
        count(add(scene, 0, 1, TT_EVENT_POINT, "work", 0), i == 2 ? 1 : 3, 100 * i, i == 2 ? 77777 : 250 * i);
        count(add(scene, 0, 1, TT_EVENT_END, "", 0), 3, 1, 1);
        count(add(scene, 0, 1, TT_EVENT_END, "", 0), 3, 4, 4);
    }
    add(scene, 0, 1, TT_EVENT_POINT, "uncounted", 0);
    for (int i = 0; i < 2; i++) {
        struct planned *disturbed = add(scene, 0, 9, TT_EVENT_POINT, i ? "work" : "once", 0);
        disturbed->event.overhead = 10;
        count(disturbed, 3, 5000, 5000);
    }

    struct tt_summary summary;
    assert_int_equal(tt_summary_make(&summary, cursor_of(scene->trace), &(struct tt_summary_options){0}), 0);
    const struct tt_summary_row *work = row_named(&summary, TT_ROW_STEP, "work");
    assert_float_equal(work->counter_means[0], 200, 0);
    assert_float_equal(work->counter_means[1], 500, 0);
    assert_float_equal(work->ipc, 2.5, 0);
    assert_float_equal(row_named(&summary, TT_ROW_SPAN, "inner")->counter_means[0], 201, 0);
    assert_float_equal(row_named(&summary, TT_ROW_SPAN, "outer")->counter_means[1], 515, 0);
    assert_float_equal(row_named(&summary, TT_ROW_STEP, "once")->counter_means[0], 5000, 0);
    assert_true(isnan(row_named(&summary, TT_ROW_STEP, "uncounted")->ipc));
    tt_summary_free(&summary);
    stop_reading(scene->trace);
}

TEST(the_excess_is_split_into_on_and_off_the_cpu) {
    struct scene *scene = open_scene();
    for (uint32_t i = 0; i < 100; i++) {
        bool is_slow = i % 20 == 0;
        add(scene, 0, i ? 100 : 0, TT_EVENT_POINT, "start", 0);
        leave_cpu(scene, 0, 10, is_slow ? 6050 : 50);
        add(scene, 0, is_slow ? 6090 : 90, TT_EVENT_POINT, "slept", 0);
        add(scene, 0, is_slow ? 4001 : 1, TT_EVENT_POINT, "spun", 0);
    }
    struct tt_slow slow;
    struct tt_request_words words = {.from = "start", .to = "spun"};
    struct tt_slow_options options = {.percentile = 95};
    find_slow(&slow, scene, &words, &options);
    assert_ns(slow.steps.items[0].off_cpu, 6000);
    assert_ns(slow.steps.items[1].excess, 4000);
    assert_ns(slow.steps.items[1].off_cpu, 0);
    assert_string_equal(paragraph_of(&slow),
                        "The slowest 5% take 10.0 µs more. 60% of that is in `slept`, blocked, and 40% is "
                        "in `spun`, on the CPU.");
    forget_slow(&slow);
    stop_reading(scene->trace);
}

static bool is_the_programs(void *context, const struct tt_event *event) {
    (void)context;
    return event->kind != TT_EVENT_OFF_CPU;
}

TEST(a_handover_counts_only_the_takers_time_off_the_cpu_since_it) {
    struct scene *scene = open_scene();
    add(scene, 1, 0, TT_EVENT_POINT, "ready", 0);
    for (uint32_t i = 0; i < 20; i++) {
        tt_time wait = i == 7 ? 3000 : 100;
        leave_cpu(scene, 1, 1, 50000 + wait);
        add(scene, 0, 50000, TT_EVENT_POINT, "sent %u", i);
        add(scene, 1, wait, TT_EVENT_POINT, "taken %u", i);
    }
    struct tt_request_words words = {.from = "sent", .to = "taken", .by_id = true};
    struct tt_slow_options options = {.percentile = 99, .worst = 1};
    for (int is_filtered = 0; is_filtered < 2; is_filtered++) {
        struct tt_slow slow;
        if (is_filtered)
            cursor_of(scene->trace)->keep = is_the_programs;
        find_slow(&slow, scene, &words, &options);
        assert_ns(slow.steps.items[0].off_cpu, 2900);
        assert_ns(slow.worst.items[0].events.items[1].off_cpu, 3000);
        forget_slow(&slow);
    }
    stop_reading(scene->trace);
}

TEST(blocked_and_preempted_time_are_told_apart_and_counters_compared) {
    struct scene *scene = open_scene();
    assert_int_equal(tt_intern_add(&scene->trace->counters, "misses", 6), 0);
    for (uint32_t i = 0; i < 1000; i++) {
        bool is_slow = i % 100 == 0;
        add(scene, 0, 10, TT_EVENT_POINT, "start", 0);
        const char *const names[] = {"first", "second", "last"};
        for (size_t step = 0; step < TT_COUNT(names); step++) {
            tt_time lost = is_slow && i / 100 % 3 == step ? 90000 : 0;
            leave_cpu(scene, 0, 0, lost)->event.flags = TT_EVENT_PREEMPTED;
            count(add(scene, 0, 100 + lost, TT_EVENT_POINT, names[step], 0), 1, is_slow ? 70 : 3, 0);
        }
    }
    struct tt_slow slow;
    find_slow(&slow, scene, &(struct tt_request_words){.from = "start", .to = "last"},
              &(struct tt_slow_options){.percentile = 99});
    assert_string_equal(paragraph_of(&slow), "The slowest 1% take 90.0 µs more. All of that is preempted, in "
                                             "no step of its own: the machine is short of CPUs.");
    assert_ns(slow.steps.items[0].preempted, 36000);
    assert_float_equal(slow.steps.items[0].counters[0], 3, 0);
    assert_float_equal(slow.steps.items[0].counters[1], 70, 0);
    forget_slow(&slow);
    stop_reading(scene->trace);
}

TEST(a_step_with_two_ways_in_shows_the_one_with_most_of_the_excess) {
    struct scene *scene = open_scene();
    for (uint32_t i = 0; i < 3000; i++) {
        add(scene, 0, 10, TT_EVENT_POINT, "A", 0);
        add(scene, 0, i == 7 ? 30000 : 10, TT_EVENT_POINT, "locked", 0);
        add(scene, 0, 10, TT_EVENT_POINT, "B", 0);
        add(scene, 0, i % 100 == 50 ? 15000 : 10, TT_EVENT_POINT, "locked", 0);
        add(scene, 0, 10, TT_EVENT_POINT, "done", 0);
    }
    struct tt_slow slow;
    find_slow(&slow, scene, &(struct tt_request_words){.from = "A", .to = "done"},
              &(struct tt_slow_options){.percentile = 99});
    assert_string_equal(slow.steps.items[0].name, "locked");
    assert_string_equal(slow.steps.items[0].before->name, "B");
    forget_slow(&slow);
    stop_reading(scene->trace);
}

TEST(scopes_that_interleave_have_their_own_times_and_no_cause) {
    struct scene *scene = open_scene();
    for (uint32_t key = 0; key < 2000; key += 2) {
        begin_scope(scene, 0, 10, "request", key);
        begin_scope(scene, 0, 10, "request", key + 1);
        end_scope(scene, 0, 90, key);
        end_scope(scene, 0, key % 100 ? 10 : 5000, key + 1);
    }
    struct tt_slow slow;
    find_slow(&slow, scene, &(struct tt_request_words){0}, &(struct tt_slow_options){.percentile = 99});
    assert_int_equal(slow.latency.count, 2000);
    assert_ns(slow.latency.median, 100);
    assert_ns(slow.latency.max, 5090);
    assert_contains(paragraph_of(&slow), "interleave on their thread");
    assert_contains(scene->trace->notes.items[0].text, "1000 spans, such as \"request\", did not nest");
    forget_slow(&slow);
    stop_reading(scene->trace);
}

TEST(only_so_many_scopes_wait_for_their_ends) {
    struct scene *scene = open_scene();
    for (uint32_t key = 1; key <= TT_SPANS_MOST_ASIDE + 1; key++) {
        begin_scope(scene, 0, 1, "outer", 0);
        begin_scope(scene, 0, 1, "left", key);
        end_scope(scene, 0, 1, 0);
    }
    end_scope(scene, 0, 1, 1);
    end_scope(scene, 0, 1, 2);
    assert_int_equal(start_reading(scene->trace), 0);
    for (int i = 0; i < 3 * (TT_SPANS_MOST_ASIDE + 1); i++)
        assert_non_null(read_event(scene->trace));
    assert_true(read_event(scene->trace)->flags & TT_EVENT_ORPHAN);
    assert_true(read_event(scene->trace)->flags & TT_EVENT_LATE);
    stop_reading(scene->trace);
}

static double gaussian(uint64_t *seed) {
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)(random_next(seed) >> 11) * 0x1p-53;
    return sum;
}

/* Ten steps whose runs differ by 2%. The second side's first step is `slowdown` times as long. */
static bool trips(uint64_t *seed, int runs, double slowdown, double limit) {
    struct tt_diff diff = {0};
    for (int run = 0; run < 2 * runs; run++) {
        struct scene *scene = open_scene();
        add(scene, 0, 0, TT_EVENT_POINT, "go", 0);
        for (char name[] = "a"; name[0] < 'k'; name[0]++) {
            double time = 1e5 * (1 + 0.02 * gaussian(seed)) * (run % 2 && name[0] == 'a' ? slowdown : 1);
            add(scene, 0, (tt_time)time, TT_EVENT_POINT, name, 0);
        }
        assert_int_equal(tt_diff_add_run(&diff, run % 2, cursor_of(scene->trace)), 0);
        stop_reading(scene->trace);
    }
    tt_diff_finish(&diff);
    bool is_slower = diff.rows.items[0].judged.verdict == TT_SLOWER && diff.rows.items[0].judged.low > limit;
    tt_diff_free(&diff);
    return is_slower;
}

TEST(noise_rarely_trips_the_gate_and_a_regression_does) {
    uint64_t seed = 5;
    for (int runs = 3; runs <= 7; runs += 2) {
        int false_alarms = 0, catches = 0;
        for (int trial = 0; trial < 100; trial++) {
            false_alarms += trips(&seed, runs, 1, 0);
            catches += trips(&seed, runs, 1.3, 5);
        }
        assert_in_range(false_alarms, 0, 5);
        assert_in_range(catches, 85, 100);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocked_and_preempted_time_are_told_apart_and_counters_compared),
        cmocka_unit_test(a_step_with_two_ways_in_shows_the_one_with_most_of_the_excess),
        cmocka_unit_test(scopes_that_interleave_have_their_own_times_and_no_cause),
        cmocka_unit_test(only_so_many_scopes_wait_for_their_ends),
        cmocka_unit_test(the_recorders_own_time_is_in_no_figure),
        cmocka_unit_test(counters_are_averaged_over_the_steps_and_spans_that_they_ran_in),
        cmocka_unit_test(the_excess_is_split_into_on_and_off_the_cpu),
        cmocka_unit_test(a_handover_counts_only_the_takers_time_off_the_cpu_since_it),
        cmocka_unit_test(noise_rarely_trips_the_gate_and_a_regression_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
