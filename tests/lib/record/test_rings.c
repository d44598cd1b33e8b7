/* Wrapping, and reading rings that are being written. */
#include "support/recorded.h"

#include <pthread.h>
#include <sched.h>

#include "format/layout.h"

enum { WRITERS = 3 };

static const char filler[] =
    "0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnop"
    "qrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdef"
    "ghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz012";

/* The smallest events take the inline path; the others have strings. */
static void record_sized(unsigned words, unsigned n) {
    const long w = n;
    int length = (int)(words - 10) * 4, part[7];
    for (int i = 0; i < 7; i++, length -= 252)
        part[i] = length < 0 ? 0 : length > 252 ? 252 : length;
#define TEXT(i) (filler + sizeof filler - 1 - part[i])
    switch (words) { /* clang-format off */
    case 3: TimeTrace_record("%u", n); break;
    case 4: TimeTrace_record("%ld", w); break;
    case 5: TimeTrace_record("%u %ld", n, w); break;
    case 6: TimeTrace_record("%u %u %u %u", n, n, n, n); break;
    case 7: TimeTrace_record("%u %ld %ld", n, w, w); break;
    case 8: TimeTrace_record("%ld %ld %ld", w, w, w); break;
    case 9: TimeTrace_record("%u %ld %ld %ld", n, w, w, w); break;
    case 18: TimeTrace_record("%ld %ld %ld %ld %ld %ld %ld %ld", w, w, w, w, w, w, w, w); break;
    default: TimeTrace_record("%u %s%s%s%s%s%s%s", n, TEXT(0), TEXT(1), TEXT(2), TEXT(3), TEXT(4), TEXT(5), TEXT(6));
    } /* clang-format on */
}

static void check_whole(const struct tt_event *event, uint64_t n) {
    struct tt_argument arguments[TT_MAX_ARGUMENTS];
    for (int i = tt_event_arguments(event, arguments); i--;) {
        if (arguments[i].kind == TT_ARGUMENT_STRING)
            assert_true(memcmp(arguments[i].text, filler + sizeof filler - 1 - arguments[i].length,
                               arguments[i].length) == 0);
        else
            assert_int_equal(arguments[i].as_unsigned, n);
    }
}

static unsigned events_to_wrap(unsigned words) {
    return 9 * TT_BLOCK_WORDS / words + words % 7;
}

static void *fill_ring(void *words) {
    for (unsigned n = 0; n < events_to_wrap(*(unsigned *)words); n++)
        record_sized(*(unsigned *)words, n);
    return NULL;
}

TEST(a_wrapped_ring_ends_in_a_gapless_run_at_every_event_size) {
    assert_int_equal(TimeTrace_set("ring", "16K"), 0);
    for (unsigned words = 3; words <= 451; words++) {
        TimeTrace_reset();
        run_thread(fill_ring, &words);
        struct tt_trace *trace = recorded_trace();
        assert_true(has_note(trace, "overwritten"));
        assert_true(trace->event_count >= 3 * ((TT_BLOCK_WORDS - 20) / words));
        for (uint64_t first = events_to_wrap(words) - trace->event_count, n = first;
             n < events_to_wrap(words); n++) {
            const struct tt_event *event = read_event(trace);
            assert_int_equal(event->arguments_size, 4 * (words - 2));
            assert_int_equal(event->gap, n == first ? TT_GAP_OVERWRITTEN : TT_GAP_NONE);
            check_whole(event, n);
        }
        expect_end(trace);
    }
}

static void *record_bare(void *unused) {
    for (int i = 0; i < 100000; i++)
        TimeTrace_record("bare");
    return unused;
}

TEST(an_event_without_arguments_takes_eight_bytes) {
    assert_int_equal(TimeTrace_set("ring", "256K"), 0);
    run_thread(record_bare, NULL);
    struct tt_trace *trace = recorded_trace();
    assert_in_range(trace->event_count, 62 * TT_BLOCK_WORDS / 2, 64 * TT_BLOCK_WORDS / 2);
    stop_reading(trace);
}

static unsigned events_each, writers_done;
static bool stopping;

static void *write_numbers(void *unused) {
    for (unsigned n = 0; n < events_each && !__atomic_load_n(&stopping, __ATOMIC_RELAXED); n++) {
        record_sized(3 + n % 9, n);
        if (n % 4096 == 0)
            sched_yield();
    }
    __atomic_fetch_add(&writers_done, 1, __ATOMIC_RELEASE);
    return unused;
}

/* Returns how many events there were. Numbers may skip only across a marked gap. */
static uint64_t check_snapshot(bool may_have_gaps) {
    struct tt_trace *trace = recorded_trace();
    uint64_t next[WRITERS] = {0}, count = 0;
    for (const struct tt_event *event; (event = read_event(trace)); count++) {
        uint64_t n = argument_of(event, 0), *expected = &next[event->thread->index];
        check_whole(event, n);
        assert_int_equal(event->arguments_size, 4 * (1 + n % 9));
        assert_true(event->gap && may_have_gaps ? n >= *expected : n == *expected);
        *expected = n + 1;
    }
    expect_end(trace);
    return count;
}

static uint64_t race(const char *ring, unsigned events, bool may_have_gaps) {
    pthread_t writers[WRITERS];
    uint64_t seen = 0;
    assert_int_equal(TimeTrace_set("ring", ring), 0);
    events_each = events;
    writers_done = stopping = false;
    for (int i = 0; i < WRITERS; i++)
        assert_int_equal(pthread_create(&writers[i], NULL, write_numbers, NULL), 0);
    while (seen < 600000 && __atomic_load_n(&writers_done, __ATOMIC_ACQUIRE) < WRITERS)
        seen += check_snapshot(may_have_gaps);
    __atomic_store_n(&stopping, may_have_gaps, __ATOMIC_RELAXED);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    return check_snapshot(may_have_gaps);
}

TEST(a_reader_racing_a_tiny_ring_sees_nothing_torn_repeated_or_reordered) {
    assert_true(race("8K", UINT32_MAX, true) > 0);
}

TEST(reading_costs_the_writers_no_event) {
    assert_int_equal(race("16M", 100000, false), WRITERS * 100000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FRESH_TEST(a_reader_racing_a_tiny_ring_sees_nothing_torn_repeated_or_reordered),
        FRESH_TEST(an_event_without_arguments_takes_eight_bytes),
        FRESH_TEST(a_wrapped_ring_ends_in_a_gapless_run_at_every_event_size),
        FRESH_TEST(reading_costs_the_writers_no_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
