/* What the entry points store, at a site's first hit, on the quick path, and at each change of block. */
#include "support/recorded.h"

#include <setjmp.h>
#include <timetrace/plain.h>

#include "format/message.h"

enum { ROUNDS = 300 };

static const struct tt_event *expect_kind(struct tt_trace *trace, enum tt_event_kind kind) {
    const struct tt_event *event = read_event(trace);
    assert_non_null(event);
    assert_int_equal(event->kind, kind);
    return event;
}

static void every_number_of_words_arrives(void **state) {
    char wanted[200];
    (void)state;
    for (long i = 0; i < ROUNDS; i++) {
        TimeTrace_record("%d", (int)-i);
        TimeTrace_record("%ld", -i * 3000000000);
        TimeTrace_record("%c %g", 'x', i / 2.0);
        TimeTrace_record("%d %ld %u", -1, i << 40, ~0u);
        TimeTrace_record("%ld %ld %d", i, -i, 5);
    }
    struct tt_trace *trace = recorded_trace();
    for (long i = 0; i < ROUNDS; i++) {
#define EXPECT_PRINTED(...) expect_event(trace, (snprintf(wanted, sizeof wanted, __VA_ARGS__), wanted))
        EXPECT_PRINTED("%d", (int)-i);
        EXPECT_PRINTED("%ld", -i * 3000000000);
        EXPECT_PRINTED("%c %g", 'x', i / 2.0);
        EXPECT_PRINTED("%d %ld %u", -1, i << 40, ~0u);
        EXPECT_PRINTED("%ld %ld %d", i, -i, 5);
    }
    expect_end(trace);
}

static void strings_of_every_length_arrive_alone_and_among_numbers(void **state) {
    char text[TT_MAX_STRING + 1] = "", wanted[600];
    (void)state;
    for (int i = 0; i < TT_MAX_STRING; i++)
        text[i] = (char)('a' + i % 26);
    for (int i = 0; i <= TT_MAX_STRING; i++) {
        TimeTrace_record("%s", text + i);
        TimeTrace_record("%d %s %ld", i, text + i, -1L);
        TimeTrace_record("%.9s", text + i);
        TimeTrace_record("%s %.3s", text + i, text + i);
    }
    struct tt_trace *trace = recorded_trace();
    for (int i = 0; i <= TT_MAX_STRING; i++) {
        EXPECT_PRINTED("%s", text + i);
        EXPECT_PRINTED("%d %s %ld", i, text + i, -1L);
        EXPECT_PRINTED("%.9s", text + i);
        EXPECT_PRINTED("%s %.3s", text + i, text + i);
    }
    expect_end(trace);
}

static void a_scope_records_its_end_only_if_it_recorded_its_begin(void **state) {
    (void)state;
    TimeTrace_freeze();
    {
        TimeTrace_scope("unseen");
        TimeTrace_request(1, "unseen");
        TimeTrace_resume();
        TimeTrace_record("seen");
    }
    struct tt_trace *trace = recorded_trace();
    expect_event(trace, "seen");
    expect_end(trace);
}

static jmp_buf way_out;

__attribute__((noinline)) static void jump_out(void) {
    TimeTrace_scope("abandoned");
    longjmp(way_out, 1);
}

__attribute__((noinline)) static void catch_jump(void) {
    if (!setjmp(way_out))
        jump_out();
}

static void an_end_finds_its_begin_past_an_abandoned_one(void **state) {
    const char *volatile format = "outer";
    (void)state;
    for (int i = 0; i < 3 * ROUNDS; i += 3) {
        {
            TimeTrace_scope("outer");
            catch_jump();
        }
        {
            TimeTrace_scope("%s", "outer");
            catch_jump();
        }
        TimeTrace_scope(format);
        catch_jump();
    }
    struct tt_trace *trace = recorded_trace();
    for (int i = 0; i < 3 * ROUNDS; i++) {
        expect_event(trace, "outer");
        expect_event(trace, "abandoned");
        assert_string_equal(message_of(expect_kind(trace, TT_EVENT_END), NULL), "outer");
    }
    expect_end(trace);
}

static void the_plain_calls_copy_their_text_and_take_no_format(void **state) {
    char text[16];
    (void)state;
    for (int i = 0; i < 4; i++) {
        snprintf(text, sizeof text, "%d%%d", i % 2);
        TimeTracePlain_begin(text);
        TimeTracePlain_record(text);
        TimeTracePlain_value(text, i);
        TimeTracePlain_end();
    }
    TimeTracePlain_record(NULL);
    struct tt_trace *trace = recorded_trace();
    for (int i = 0; i < 4; i++) {
        snprintf(text, sizeof text, "%d%%d", i % 2);
        assert_int_equal(expect_event(trace, text)->kind, TT_EVENT_BEGIN);
        assert_int_equal(expect_event(trace, text)->kind, TT_EVENT_POINT);
        assert_string_equal(expect_kind(trace, TT_EVENT_VALUE)->site->name, text);
        expect_kind(trace, TT_EVENT_END);
    }
    expect_event(trace, "(null)");
    expect_end(trace);
}

static void samples_of_too_many_names_are_counted_as_dropped(void **state) {
    char name[16];
    (void)state;
    for (int i = 0; i < 5000; i++) {
        snprintf(name, sizeof name, "name %d", i);
        TimeTracePlain_value(name, i);
    }
    struct tt_trace *trace = recorded_trace();
    assert_true(has_note(trace, "dropped"));
    stop_reading(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {FRESH_TEST(every_number_of_words_arrives),
                                       FRESH_TEST(strings_of_every_length_arrive_alone_and_among_numbers),
                                       FRESH_TEST(a_scope_records_its_end_only_if_it_recorded_its_begin),
                                       FRESH_TEST(an_end_finds_its_begin_past_an_abandoned_one),
                                       FRESH_TEST(the_plain_calls_copy_their_text_and_take_no_format),
                                       FRESH_TEST(samples_of_too_many_names_are_counted_as_dropped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
