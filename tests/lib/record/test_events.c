/* Spans, values, stamps, freezing and resetting, as the reader sees them. */
#include "support/recorded.h"

#include <errno.h>

static void leave_scope_early(int id) {
    TimeTrace_scope("inner %d of %s", id, "two");
    if (id)
        return;
    TimeTrace_record("not reached");
}

TEST(spans_nest_and_end_with_their_block) {
    TimeTrace_begin("outer");
    leave_scope_early(7);
    TimeTrace_end();
    TimeTrace_end();
    struct tt_trace *trace = recorded_trace();
    tt_time start = expect_event(trace, "outer")->time;
    assert_int_equal(expect_event(trace, "inner 7 of two")->depth, 1);
    const struct tt_event *end = expect_event(trace, "inner 7 of two");
    assert_int_equal(end->kind, TT_EVENT_END);
    assert_string_equal(end->site->name, "end inner %d of %s");
    end = expect_event(trace, "outer");
    assert_int_equal(end->duration, end->time - start);
    assert_true(expect_event(trace, "")->flags & TT_EVENT_ORPHAN);
    expect_end(trace);
}

TEST(spans_past_the_deepest_are_not_mispaired) {
    for (int i = 0; i <= TT_EVENT_MAX_DEPTH; i++)
        TimeTrace_begin("level %d", i);
    TimeTrace_end();
    TimeTrace_end();
    struct tt_trace *trace = recorded_trace();
    for (int i = 0; i <= TT_EVENT_MAX_DEPTH; i++)
        assert_int_equal(!!(read_event(trace)->flags & TT_EVENT_TOO_DEEP), i == TT_EVENT_MAX_DEPTH);
    assert_true(expect_event(trace, "")->flags & TT_EVENT_ORPHAN);
    assert_false(expect_event(trace, "level 4095")->flags & TT_EVENT_ORPHAN);
    expect_end(trace);
}

TEST(values_keep_their_type) {
    TimeTrace_value("100% full", UINT64_MAX);
    TimeTrace_value("depth", -3);
    TimeTrace_value("load", 0.1);
    struct tt_trace *trace = recorded_trace();
    assert_int_equal(expect_event(trace, "100% full = 18446744073709551615")->kind, TT_EVENT_VALUE);
    expect_event(trace, "depth = -3");
    expect_event(trace, "load = 0.1");
    expect_end(trace);
}

static inline __attribute__((always_inline)) void record_through(const char *format, int value) {
    TimeTrace_record(format, value);
}

TEST(one_call_site_takes_many_formats) {
    static char formats[3000][16];
    char expected[32];
    record_through("first %d", 1);
    record_through("second %d", 2);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 3000; i++) {
            snprintf(formats[i], sizeof formats[i], "%d: %%d", i);
            record_through(formats[i], round);
        }
    }
    struct tt_trace *trace = recorded_trace();
    assert_in_range(trace->sites.count, 3002, 3100);
    expect_event(trace, "first 1");
    expect_event(trace, "second 2");
    for (int i = 0; i < 6000; i++) {
        snprintf(expected, sizeof expected, "%d: %d", i % 3000, i / 3000);
        expect_event(trace, expected);
    }
    expect_end(trace);
}

static int evaluations;

static int evaluate(void) {
    return evaluations++;
}

TEST(arguments_are_evaluated_once_and_only_while_on) {
    errno = EXDEV;
    for (int i = 0; i < 2; i++)
        TimeTrace_recordAt(evaluate(), "%s", evaluate() ? "a" : "b");
    assert_int_equal(evaluations, 4);
    assert_int_equal(errno, EXDEV);
    TimeTrace_freeze();
    TimeTrace_recordAt(evaluate(), "%d", evaluate());
    TimeTrace_value("v", evaluate());
    TimeTrace_scope("%d", evaluate());
    TimeTrace_keepIfSlow(evaluate());
    assert_int_equal(evaluations, 4);
}

TEST(no_step_or_span_crosses_a_freeze) {
    for (int i = 0; i < 3; i++) {
        if (i == 2) {
            TimeTrace_freeze();
            TimeTrace_record("unseen");
        }
        TimeTrace_resume();
        TimeTrace_begin("open %d", i);
    }
    TimeTrace_end();
    TimeTrace_end();
    struct tt_trace *trace = recorded_trace();
    expect_event(trace, "open 0");
    assert_true(expect_event(trace, "open 1")->flags & TT_EVENT_HAS_STEP);
    const struct tt_event *after = expect_event(trace, "open 2");
    assert_int_equal(after->gap, TT_GAP_FROZEN);
    assert_false(after->flags & TT_EVENT_HAS_STEP);
    expect_event(trace, "open 2");
    assert_true(expect_event(trace, "")->flags & TT_EVENT_ORPHAN);
    expect_end(trace);
}

static void *record_once(void *message) {
    TimeTrace_record("%s", (char *)message);
    return NULL;
}

TEST(reset_forgets_every_thread_and_keeps_earlier_stamps) {
    uint64_t long_ago = TimeTraceClock_now();
    run_thread(record_once, "forgotten");
    TimeTrace_record("forgotten");
    TimeTrace_reset();
    TimeTrace_recordAt(long_ago, "remembered");
    struct tt_trace *trace = recorded_trace();
    assert_int_equal(trace->threads.count, 1);
    assert_int_equal(expect_event(trace, "remembered")->gap, TT_GAP_RESET);
    expect_end(trace);
}

TEST(late_and_exited_threads_hide_nothing) {
    TimeTrace_record("early");
    run_thread(record_once, "exited");
    TimeTrace_record("middle");
    run_thread(record_once, "late");
    for (int print = 0; print < 2; print++) {
        struct tt_trace *trace = recorded_trace();
        assert_int_equal(expect_event(trace, "early")->time, 0);
        expect_event(trace, "exited");
        expect_event(trace, "middle");
        expect_event(trace, "late");
        expect_end(trace);
    }
}

TEST(stamps_far_apart_or_backwards_land_in_their_places) {
    enum { COUNT = 3000 };
    uint64_t seed = 2, start = TimeTraceClock_now();
    for (int i = 0; i < COUNT; i++) {
        int64_t offset = (int64_t)random_next(&seed) >> (14 + i % 45);
        TimeTrace_recordAt(start + offset, "%lld", (long long)offset);
    }
    struct tt_trace *trace = recorded_trace();
    int64_t previous = INT64_MIN;
    for (int i = 0; i < COUNT; i++) {
        const struct tt_event *event = read_event(trace);
        int64_t offset = (int64_t)argument_of(event, 0);
        double expected =
            (double)(int64_t)(start + offset - trace->start_ticks) * 1e10 / trace->ticks_per_second;
        assert_true(offset >= previous);
        assert_true(__builtin_fabs((double)event->time - expected) <= 1 + expected * 1e-15);
        previous = offset;
    }
    expect_end(trace);
}

TEST(an_earlier_stamp_splits_the_step_that_it_falls_in) {
    TimeTrace_record("first");
    TimeTraceClock_busyWait(1000);
    uint64_t between = TimeTraceClock_now();
    TimeTraceClock_busyWait(1000);
    for (int i = 0; i < 2000; i++)
        TimeTrace_record("later");
    TimeTrace_freeze();
    TimeTrace_resume();
    TimeTrace_recordAt(between, "between");
    TimeTrace_record("thawed");
    struct tt_trace *trace = recorded_trace();
    expect_event(trace, "first");
    expect_event(trace, "between");
    for (int i = 0; i < 2000; i++)
        assert_true(expect_event(trace, "later")->step >= 0);
    assert_int_equal(expect_event(trace, "thawed")->gap, TT_GAP_FROZEN);
    expect_end(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FRESH_TEST(spans_nest_and_end_with_their_block),
        FRESH_TEST(spans_past_the_deepest_are_not_mispaired),
        FRESH_TEST(values_keep_their_type),
        FRESH_TEST(one_call_site_takes_many_formats),
        FRESH_TEST(arguments_are_evaluated_once_and_only_while_on),
        FRESH_TEST(no_step_or_span_crosses_a_freeze),
        FRESH_TEST(reset_forgets_every_thread_and_keeps_earlier_stamps),
        FRESH_TEST(late_and_exited_threads_hide_nothing),
        FRESH_TEST(stamps_far_apart_or_backwards_land_in_their_places),
        FRESH_TEST(an_earlier_stamp_splits_the_step_that_it_falls_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
