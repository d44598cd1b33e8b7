/* Sites that are switched off and on, seen from within the process. */
#include "support/recorded.h"

#include <errno.h>
#include <stdlib.h>

#include "PerfUtils/timetrace_wrapper.h"
#include "record/sites.h"

static void switch_to(const char *patterns) {
    assert_int_equal(TimeTrace_set("sites", patterns), 0);
}

static int start_all_on(void **state) {
    switch_to("");
    return forget_history(state);
}

static void hit_every_kind(void) {
    static const char *volatile pointer = "kind: pointer %d";
    TimeTrace_record("kind: none");
    TimeTrace_record("kind: %d %d %d %d %d", 1, 2, 3, 4, 5);
    TimeTrace_record("kind: %s", "string");
    TimeTrace_record("kind: %d %s %s", 2, "two", "strings");
    TimeTrace_record(pointer, 7);
    TIMETRACE_WRITE_INLINE_("kind: inline %d", 6);
    timetrace_record("kind: PerfUtils %u", 12);
    TimeTrace_recordAt(TimeTraceClock_now(), "kind: stamped %d", 8);
    TimeTrace_value("kind: value", 9);
    TimeTracePlain_value("kind: plain value", 10);
    TimeTrace_begin("kind: span");
    TimeTrace_end();
    TimeTrace_beginRequest(1, "kind: request");
    TimeTrace_leaveRequest();
    TimeTrace_enterRequest(1);
    TimeTrace_endRequest(1);
    TimeTrace_request(2, "kind: request scope %d", 11);
    TimeTrace_scope("kind: scope");
}

/* The caller frees it. */
static char *all_messages(void) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    struct tt_trace *trace = recorded_trace();
    for (const struct tt_event *event; (event = read_event(trace));)
        fprintf(stream, "%s\n", message_of(event, NULL));
    expect_end(trace);
    fclose(stream);
    TimeTrace_reset();
    return text;
}

static uint32_t words_written(void) {
    return TimeTraceDetail_thread_v1.block->used;
}

TEST(every_kind_of_site_goes_off_and_comes_back_as_it_was) {
    hit_every_kind();
    char *before = all_messages();
    assert_contains(before, "kind: 2 two strings\n");
    uint32_t sites = tt_site_limit();
    for (int round = 0; round < 2; round++) {
        switch_to("-kind:*");
        TimeTrace_record("other");
        uint32_t words = words_written();
        hit_every_kind();
        hit_every_kind();
        /* Not even a marker. */
        assert_int_equal(words_written(), words);
        char *during = all_messages();
        assert_string_equal(during, "other\n");
        switch_to("");
        hit_every_kind();
        char *after = all_messages();
        assert_string_equal(after, before);
        free(during);
        free(after);
    }
    /* "other", and a marker of leaving. */
    assert_in_range(tt_site_limit(), sites + 1, sites + 2);
    free(before);
}

TEST(formats_of_one_site_are_switched_apart_while_its_table_grows) {
    static char formats[300][16];
    switch_to("-format *1");
    for (int round = 0; round < 3; round++) {
        TimeTrace_reset();
        for (int i = 0; i < 100 * (round + 1); i++) {
            snprintf(formats[i], sizeof formats[i], "format %d", i);
            TimeTrace_record(formats[i]);
        }
        struct tt_trace *trace = recorded_trace();
        for (int i = 0; i < 100 * (round + 1); i++)
            if (i % 10 != (round ? round : 1))
                expect_event(trace, formats[i]);
        expect_end(trace);
        if (round)
            switch_to("-format *2");
    }
}

TEST(the_trace_notes_each_switch_and_a_pattern_that_matches_nothing) {
    TimeTrace_record("reached");
    switch_to("-reached,-mistyped*");
    struct tt_trace *trace = recorded_trace();
    assert_true(has_note(trace, "UTC, call sites were switched to -reached,-mistyped*"));
    assert_true(has_note(trace, "\"mistyped*\" matches no call site"));
    assert_false(has_note(trace, "\"reached\" matches no"));
    stop_reading(trace);
    assert_int_equal(TimeTrace_set("sites", "reached"), -EINVAL);
    assert_contains(TimeTrace_errorMessage(), "must start with + or -");
}

/* Coroutines with nested spans take turns on one thread, while their sites are switched at random. */
enum { TASKS = 3, DEEPEST = 4, STEPS = 6000 };
enum { SPAN_A = 1, SPAN_B = 2, REQUEST_A = 4, REQUEST_B = 8, POINT = 16 };

struct task {
    uint64_t id; /* 0 between requests */
    bool is_shown;
    int depth, spans[DEEPEST]; /* the step at which each began, or 0 if it was off */
};

static struct expectation {
    enum tt_event_kind kind;
    int step;
    uint64_t request;
} expected[2 * STEPS];
static size_t expected_count;

static void expect_if(bool is_shown, enum tt_event_kind kind, int step, const struct task *task) {
    if (is_shown)
        expected[expected_count++] = (struct expectation){kind, step, task->id};
}

static void begin_request(struct task *task, int step, unsigned off) {
    *task = (struct task){step, .is_shown = !(off & (step % 2 ? REQUEST_A : REQUEST_B))};
    if (step % 2)
        TimeTrace_beginRequest(task->id, "request a %d", step);
    else
        TimeTrace_beginRequest(task->id, "request b %d", step);
    expect_if(task->is_shown, TT_EVENT_REQUEST_BEGIN, step, task);
}

static void take_step(struct task *task, int step, unsigned off, unsigned choice) {
    if (choice < 3 && task->depth < DEEPEST) {
        bool is_shown = !(off & (choice % 2 ? SPAN_A : SPAN_B));
        if (choice % 2)
            TimeTrace_begin("span a %d", step);
        else
            TimeTrace_begin("span b %d", step);
        task->spans[task->depth++] = is_shown ? step : 0;
        expect_if(is_shown, TT_EVENT_BEGIN, step, task);
    } else if (choice < 7 && task->depth) {
        TimeTrace_end();
        task->depth--;
        expect_if(task->spans[task->depth], TT_EVENT_END, task->spans[task->depth], task);
    } else if (choice < 7) {
        TimeTrace_endRequest(task->id);
        expect_if(task->is_shown, TT_EVENT_REQUEST_END, (int)task->id, task);
        task->id = 0;
    } else {
        TimeTrace_record("point %d", step);
        expect_if(!(off & POINT), TT_EVENT_POINT, step, task);
    }
}

static void play(uint64_t seed) {
    struct task tasks[TASKS] = {0}, *running = NULL;
    unsigned off = 0;
    for (int step = 1; step < STEPS; step++) {
        if (random_next(&seed) % 20 == 0) {
            char patterns[128];
            off = random_next(&seed) % (2 * POINT);
            snprintf(patterns, sizeof patterns, "%cspan a*,%cspan b*,%crequest a*,%crequest b*,%cpoint*",
                     "+-"[!!(off & SPAN_A)], "+-"[!!(off & SPAN_B)], "+-"[!!(off & REQUEST_A)],
                     "+-"[!!(off & REQUEST_B)], "+-"[!!(off & POINT)]);
            switch_to(patterns);
        }
        if (running && running->id && random_next(&seed) % 4) {
            take_step(running, step, off, random_next(&seed) % 9);
            continue;
        }
        if (running && running->id && random_next(&seed) % 2)
            TimeTrace_leaveRequest();
        running = &tasks[random_next(&seed) % TASKS];
        if (running->id)
            TimeTrace_enterRequest(running->id);
        else
            begin_request(running, step, off);
    }
}

TEST(spans_and_requests_that_are_switched_while_open_pair_as_they_were_written) {
    play(17);
    struct tt_trace *trace = recorded_trace();
    size_t count = 0;
    for (const struct tt_event *event; (event = read_event(trace));) {
        if (event->kind == TT_EVENT_REQUEST_ENTER || event->kind == TT_EVENT_REQUEST_LEAVE) {
            assert_true(event->kind == TT_EVENT_REQUEST_LEAVE || event->request->site);
            continue;
        }
        assert_true(count < expected_count);
        assert_int_equal(event->kind, expected[count].kind);
        assert_int_equal(event->flags & (TT_EVENT_ORPHAN | TT_EVENT_HAS_CUT | TT_EVENT_LATE), 0);
        assert_int_equal(argument_of(event, 0), expected[count].step);
        assert_non_null(event->request);
        assert_int_equal(event->request->id, expected[count++].request);
    }
    assert_int_equal(count, expected_count);
    assert_in_range(count, STEPS / 5, STEPS * 3 / 5);
    expect_end(trace);
}

#define ALL_ON_TEST(name) cmocka_unit_test_setup(name, start_all_on)

int main(void) {
    const struct CMUnitTest tests[] = {
        ALL_ON_TEST(every_kind_of_site_goes_off_and_comes_back_as_it_was),
        ALL_ON_TEST(formats_of_one_site_are_switched_apart_while_its_table_grows),
        ALL_ON_TEST(the_trace_notes_each_switch_and_a_pattern_that_matches_nothing),
        ALL_ON_TEST(spans_and_requests_that_are_switched_while_open_pair_as_they_were_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
