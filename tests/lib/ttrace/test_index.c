/* An index that grows, and several cursors on one index. */
#include "support/recorded.h"

#include <pthread.h>

#include "format/copier.h"
#include "runtime/process.h"
#include "ttrace/copies.h"
#include "ttrace/source.h"

/* A live view of this process's own pool. */
static struct {
    struct tt_trace *trace;
    struct tt_index *index;
    struct tt_copies *copies;
    struct tt_copier copier;
    struct tt_block scratch;
    int (*fetch)(const struct tt_store *store, const struct tt_block_place *place, struct tt_block *block);
    int fetches;
} view;

static int count_fetch(const struct tt_store *store, const struct tt_block_place *place,
                       struct tt_block *block) {
    __atomic_fetch_add(&view.fetches, 1, __ATOMIC_RELAXED);
    return view.fetch(store, place, block);
}

static void catch_up(void) {
    view.fetches = 0;
    assert_int_equal(tt_copier_take_all(&view.copier), 0);
    assert_int_equal(tt_copies_add_to_index(view.copies), 0);
    assert_int_equal(tt_index_update(view.index), 0);
}

static void open_view(void) {
    view.trace = tt_trace_create();
    view.index = tt_ttrace_add_index(view.trace);
    view.copies = tt_copies_create(view.index, "view");
    view.fetch = view.copies->store.fetch;
    view.copies->store.fetch = count_fetch;
    tt_copier_open(&view.copier, tt_process_pool()->blocks, tt_process_pool()->capacity, &view.copies->sink,
                   &view.scratch);
    catch_up();
}

static void close_view(void) {
    tt_copier_close(&view.copier);
    stop_reading(view.trace);
}

static void record_numbers(int from, int to) {
    for (int i = from; i < to; i++)
        TimeTrace_record("number %d", i);
}

static void expect_numbers(int from, int to, enum tt_gap gap) {
    for (int i = from; i < to; i++) {
        const struct tt_event *event = read_event(view.trace);
        assert_non_null(event);
        assert_int_equal(argument_of(event, 0), i);
        assert_int_equal(event->gap, i == from ? gap : TT_GAP_NONE);
    }
}

static void resume(void) {
    assert_null(read_event(view.trace));
    catch_up();
    assert_int_equal(tt_cursor_resume(cursor_of(view.trace)), 0);
}

TEST(a_cursor_goes_on_with_only_what_is_new) {
    TimeTrace_begin("around %d", 7);
    record_numbers(0, 5000);
    open_view();
    assert_int_equal(start_reading(view.trace), 0);
    expect_event(view.trace, "around 7");
    expect_numbers(0, 5000, TT_GAP_NONE);
    /* Within a block, and across one. */
    for (int from = 5000, count = 1; count < 300; from += count, count *= 3) {
        record_numbers(from, from + count);
        resume();
        expect_numbers(from, from + count, TT_GAP_NONE);
        assert_in_range(view.fetches, 2, 4);
    }
    TimeTrace_end();
    resume();
    const struct tt_event *end = expect_event(view.trace, "around 7");
    assert_true(tt_event_closes_span(end) && end->flags & TT_EVENT_HAS_STEP);

    assert_int_equal(start_reading(view.trace), 0);
    expect_event(view.trace, "around 7");
    expect_numbers(0, 5364, TT_GAP_NONE);
    close_view();
}

static void *record_one(void *unused) {
    record_numbers(0, 1);
    return unused;
}

TEST(a_thread_that_comes_later_is_read_and_a_lapped_ring_is_a_gap) {
    enum { LAPS = 200000 };
    record_numbers(0, 10);
    open_view();
    assert_int_equal(start_reading(view.trace), 0);
    expect_numbers(0, 10, TT_GAP_RESET);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, record_one, NULL), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    resume();
    assert_string_not_equal(expect_event(view.trace, "number 0")->thread->label,
                            view.trace->threads.items[0]->label);

    record_numbers(10, LAPS);
    resume();
    const struct tt_event *event = read_event(view.trace);
    assert_int_equal(event->gap, TT_GAP_OVERWRITTEN);
    expect_numbers((int)argument_of(event, 0) + 1, LAPS, TT_GAP_NONE);
    assert_true(has_note(view.trace, "overwritten"));
    close_view();
}

struct reader {
    pthread_t thread;
    struct tt_cursor *cursor;
    uint64_t divisor, count, sum;
};

static bool is_multiple(void *context, const struct tt_event *event) {
    return *(const uint32_t *)event->arguments % ((struct reader *)context)->divisor == 0;
}

static void *read_all(void *context) {
    struct reader *reader = context;
    for (const struct tt_event *event; (event = tt_cursor_next(reader->cursor)); reader->count++)
        reader->sum += *(const uint32_t *)event->arguments;
    return NULL;
}

TEST(cursors_on_different_threads_read_one_index_each_with_its_own_filter) {
    enum { EVENTS = 12000 };
    struct reader readers[4];
    record_numbers(0, EVENTS);
    open_view();
    for (size_t i = 0; i < TT_COUNT(readers); i++) {
        readers[i] = (struct reader){.cursor = tt_cursor_create(view.trace), .divisor = i + 1};
        readers[i].cursor->keep = i ? is_multiple : NULL;
        readers[i].cursor->keep_context = &readers[i];
        assert_int_equal(tt_cursor_start(readers[i].cursor, 0), 0);
    }
    for (struct reader *reader = readers; reader < readers + TT_COUNT(readers); reader++)
        assert_int_equal(pthread_create(&reader->thread, NULL, read_all, reader), 0);
    for (struct reader *reader = readers; reader < readers + TT_COUNT(readers); reader++) {
        assert_int_equal(pthread_join(reader->thread, NULL), 0);
        assert_int_equal(reader->count, EVENTS / reader->divisor);
        assert_int_equal(reader->sum, reader->count * (EVENTS - reader->divisor) / 2);
        tt_cursor_close(reader->cursor);
    }
    close_view();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FRESH_TEST(a_cursor_goes_on_with_only_what_is_new),
        FRESH_TEST(a_thread_that_comes_later_is_read_and_a_lapped_ring_is_a_gap),
        FRESH_TEST(cursors_on_different_threads_read_one_index_each_with_its_own_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
