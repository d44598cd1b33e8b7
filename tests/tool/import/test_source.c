/* The events that a text trace hands to the analyses. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "import/import.h"
#include "import/sites.h"
#include "support/cursors.h"
#include "support/unit.h"

static struct tt_trace *trace;
static int file = -1;

static int close_trace(void **state) {
    (void)state;
    stop_reading(trace);
    close(file);
    return 0;
}

static FILE *new_file(void) {
    file = memfd_create("trace", MFD_CLOEXEC);
    FILE *stream = fdopen(dup(file), "w");
    assert_non_null(stream);
    return stream;
}

static void open_file(FILE *stream) {
    assert_int_equal(fclose(stream), 0);
    assert_int_equal(lseek(file, 0, SEEK_SET), 0);
    trace = tt_trace_create();
    assert_int_equal(tt_import_add_descriptor(trace, dup(file), "made.txt"), 0);
    assert_int_equal(start_reading(trace), 0);
}

static void open_text(const char *text) {
    FILE *stream = new_file();
    fputs(text, stream);
    open_file(stream);
}

static const struct tt_event *next(const char *message) {
    const struct tt_event *event = read_event(trace);
    assert_non_null(event);
    assert_int_equal(event->arguments_size, strlen(message));
    assert_memory_equal(event->arguments, message, strlen(message));
    return event;
}

TEST(each_number_is_masked_as_one_mark) {
    static const char *const cases[][2] = {
        {"read 4096 bytes", "read ? bytes"},
        {"7", "?"},
        {"", ""},
        {"at 0x7fFe12ab, 0X1", "at ?, ?"},
        {"offset -12 (-0x4) x=-3", "offset ? (?) x=?"},
        {"core-3 has 1-5", "core-? has ?-?"},
        {"took 1.5 s, or 1.5e+09 ns.", "took ? s, or ? ns."},
        {"ends with 5.", "ends with ?."},
        {"10x20 0xg 3e", "?x? ?xg ?e"},
        {"12345678901234567890123 é9é", "? é?é"},
        {"eight ch", "eight ch"},
        {"dash -", "dash -"},
    };
    FILE *stream = new_file();
    for (size_t i = 0; i < TT_COUNT(cases); i++)
        fprintf(stream, "%zu.0 ns (+1.0 ns): %s\n", i, cases[i][0]);
    open_file(stream);
    for (size_t i = 0; i < TT_COUNT(cases); i++)
        assert_string_equal(next(cases[i][0])->site->name, cases[i][1]);
}

TEST(times_of_every_width_are_exact_across_refills) {
    enum { LINES = 20000 };
    static tt_time times[LINES];
    uint64_t seed = 1;
    FILE *stream = new_file();
    for (size_t i = 0; i < LINES; i++) {
        times[i] = (tt_time)(random_next(&seed) >> (5 + i % 59));
        fprintf(stream, "%6lld.%d ns (+%s): m\n", (long long)times[i] / 10, (int)(times[i] % 10),
                i && times[i] < times[i - 1] ? "-1.0 ns" : "   1.0 ns");
    }
    open_file(stream);
    for (int reading = 0; reading < 2; reading++) {
        for (size_t i = 0; i < LINES; i++)
            assert_int_equal(next("m")->time, times[i]);
        assert_null(read_event(trace));
        assert_int_equal(start_reading(trace), 0);
    }
}

TEST(a_thread_note_gives_its_fields_and_its_tag) {
    open_text("# thread [io]: tid 12, pid 10, host box, name io, [main]\n# thread [13]: tid 13, pid 11\n"
              "0.0 ns (+0.0 ns): [io] a\n1.0 ns (+1.0 ns): [13] [io] b\n4.0 ns (+3.0 ns): [io] c\n"
              "5.0 ns (+1.0 ns): [other] d\n");
    const struct tt_thread *first = next("a")->thread, *second = next("[io] b")->thread;
    assert_string_equal(first->name, "io, [main]");
    assert_string_equal(first->process->host, "box");
    assert_int_equal(first->tid, 12);
    assert_int_equal(first->process->pid, 10);
    assert_string_equal(second->name, "");
    assert_int_equal(second->process->pid, 11);
    assert_int_equal(next("c")->step, 40);
    assert_int_equal(next("[other] d")->thread->index, 2);
}

TEST(every_gap_reads_back) {
    FILE *stream = new_file();
    fputs("0.0 ns (+0.0 ns): m\n", stream);
    for (int gap = TT_GAP_NONE + 1; gap <= TT_GAP_NEW_TRACE; gap++)
        fprintf(stream, "# gap: %s, and more\n%d.0 ns (+1.0 ns): m\n", tt_gap_text(gap), gap);
    open_file(stream);
    for (int gap = TT_GAP_NONE; gap <= TT_GAP_NEW_TRACE; gap++) {
        const struct tt_event *event = next("m");
        assert_int_equal(event->gap, gap);
        assert_int_equal(event->flags, 0);
    }
}

TEST(notes_apply_to_their_own_thread) {
    open_text("# thread [a]\n# thread [b]\n# lost: 5 events\n# counters: cycles\n"
              "# gap [a]: x\n# kept [a]: slow\n0.0 ns (+0.0 ns): [b] 1\tcycles=5\n1.0 ns (+1.0 ns): [a] 2\n"
              "# overhead [a]: 0.5 ns in the recorder\n2.0 ns (+1.0 ns): [b] 3\n3.0 ns (+1.0 ns): [a] 4\n"
              "# recent [a]: x\n4.0 ns (+1.0 ns): [a] 5\n");
    assert_int_equal(trace->notes.items[0].kind, TT_NOTE_LOSS);
    assert_string_equal(trace->notes.items[0].text, "5 events");
    assert_int_equal(next("1")->flags, 0);
    assert_int_equal(next("2")->flags, TT_EVENT_KEPT);
    assert_int_equal(next("3")->overhead, 0);
    const struct tt_event *event = next("4");
    assert_int_equal(event->overhead, 5);
    assert_int_equal(event->flags, TT_EVENT_KEPT | TT_EVENT_HAS_STEP);
    event = next("5");
    assert_int_equal(event->overhead, 0);
    assert_int_equal(event->flags, TT_EVENT_HAS_STEP);
}

TEST(no_step_of_any_thread_spans_two_traces) {
    open_text("0.000 us (+0.000 us) [C1] a\n0.010 us (+0.010 us) [C2] b\n"
              "0.000 us (+0.000 us) [C3] c\n0.001 us (+0.001 us) [C1] d\n0.002 us (+0.001 us) [C2] e\n"
              "0.005 us (+0.003 us) [C1] f\n");
    next("a");
    next("b");
    assert_int_equal(next("c")->gap, TT_GAP_NEW_TRACE);
    assert_int_equal(next("d")->gap, TT_GAP_NEW_TRACE);
    assert_int_equal(next("e")->gap, TT_GAP_NEW_TRACE);
    assert_int_equal(next("f")->step, 40);
}

static void open_different_messages(size_t count) {
    FILE *stream = new_file();
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%zu.0 ns (+1.0 ns): %c%c%c%c\n", i, (int)('a' + i % 26), (int)('a' + i / 26 % 26),
                (int)('a' + i / 676 % 26), (int)('a' + i / 17576));
    open_file(stream);
}

static size_t count_rest(void) {
    size_t count = 0;
    while (read_event(trace))
        count++;
    return count;
}

TEST(messages_past_the_limit_share_a_name) {
    open_different_messages(TT_SITES_LIMIT + 500);
    assert_int_equal(count_rest(), TT_SITES_LIMIT + 500);
    assert_int_equal(trace->sites.count, TT_SITES_LIMIT + 1);
    assert_string_equal(trace->sites.items[TT_SITES_LIMIT]->name, "(other messages)");
    assert_contains(trace->notes.items[0].text, "after the first 100000");
}

TEST(long_messages_past_the_limit_share_a_name) {
    enum { LENGTH = 1 << 19, MOST = TT_SITES_BYTE_LIMIT / LENGTH };
    FILE *stream = new_file();
    for (int i = 0; i <= MOST; i++)
        fprintf(stream, "%d.0 ns (+1.0 ns): %c%*c\n", i, 'a' + i / 26, LENGTH - 1, 'a' + i % 26);
    open_file(stream);
    assert_int_equal(count_rest(), MOST + 1);
    assert_int_equal(strlen(trace->sites.items[MOST - 1]->name), LENGTH);
    assert_string_equal(trace->sites.items[MOST]->name, "(other messages)");
}

TEST(a_file_that_is_cut_while_it_is_read_is_an_error) {
    open_different_messages(10000);
    next("aaaa");
    assert_int_equal(ftruncate(file, 100), 0);
    assert_in_range(count_rest(), 0, 9000);
    assert_int_equal(reading_status(trace), -EIO);
    assert_contains(TimeTrace_errorMessage(), "made.txt: the file was cut short");
}

TEST(a_file_that_grows_is_read_as_it_was) {
    static const char more[] = "9.000 us (+9.000 us) [new] b\n";
    open_text("0.0 ns (+0.0 ns): a\n");
    assert_int_equal(pwrite(file, more, strlen(more), lseek(file, 0, SEEK_END)), strlen(more));
    assert_int_equal(start_reading(trace), 0);
    assert_int_equal(count_rest(), 1);
    assert_int_equal(reading_status(trace), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_number_is_masked_as_one_mark, close_trace),
        cmocka_unit_test_teardown(times_of_every_width_are_exact_across_refills, close_trace),
        cmocka_unit_test_teardown(a_thread_note_gives_its_fields_and_its_tag, close_trace),
        cmocka_unit_test_teardown(every_gap_reads_back, close_trace),
        cmocka_unit_test_teardown(notes_apply_to_their_own_thread, close_trace),
        cmocka_unit_test_teardown(no_step_of_any_thread_spans_two_traces, close_trace),
        cmocka_unit_test_teardown(messages_past_the_limit_share_a_name, close_trace),
        cmocka_unit_test_teardown(long_messages_past_the_limit_share_a_name, close_trace),
        cmocka_unit_test_teardown(a_file_that_is_cut_while_it_is_read_is_an_error, close_trace),
        cmocka_unit_test_teardown(a_file_that_grows_is_read_as_it_was, close_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
