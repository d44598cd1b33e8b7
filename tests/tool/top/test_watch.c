/* The test records into a live file of its own, and watches that. */
#include "support/recorded.h"

#include <limits.h>
#include <stdlib.h>

#include "top/listing.h"
#include "top/watch.h"

static char path[PATH_MAX];
static struct tt_watch watch;

static int open_watch(void **state) {
    forget_history(state);
    TimeTrace_record("watched from here");
    return tt_watch_open(&watch, 0, path);
}

static int close_watch(void **state) {
    (void)state;
    tt_watch_close(&watch);
    return 0;
}

static void update(void) {
    assert_int_equal(tt_watch_update(&watch), 0);
}

static uint64_t total_of(bool is_request, const char *name) {
    return tt_scoreboard_row(&watch.board, is_request, name)->total;
}

static void assert_nothing_lost(void) {
    assert_int_equal(watch.board.gaps + watch.board.unpaired_ends + (uint64_t)watch.board.missed_events, 0);
}

static void make_spans(int count) {
    for (int i = 0; i < count; i++) {
        TimeTrace_scope("span %d", i);
    }
}

TEST(old_blocks_and_entries_are_let_go_and_each_span_counts_once) {
    enum { ROUNDS = 600, SPANS = 700 }; /* some thirty rings full */
    const struct tt_copies *copies = watch.reading->copies;
    TimeTrace_begin("around them all");
    for (int round = 0; round < ROUNDS; round++) {
        make_spans(SPANS);
        update();
        assert_in_range(copies->index->entries.count, 1, 32);
        assert_in_range(copies->bytes.count, 1, 8 * TT_BLOCK_SIZE);
    }
    TimeTrace_end();
    update();
    assert_int_equal(total_of(false, "span %d"), ROUNDS * SPANS);
    assert_int_equal(total_of(false, "around them all"), 1);
    assert_int_equal(watch.renewals, 0);
    assert_nothing_lost();
}

TEST(events_that_a_ring_reused_unread_are_counted) {
    enum { SPANS = 100000 };
    update();
    make_spans(SPANS);
    update();
    double missed = 2.0 * (double)(SPANS - total_of(false, "span %d"));
    assert_true(missed > SPANS);
    assert_float_equal(watch.board.missed_events, missed, missed / 20);
    assert_true(watch.board.gaps >= 1);
}

TEST(abandoned_requests_do_not_pile_up) {
    enum { ROUNDS = 200, EACH = 100, SLACK = 500 };
    watch.slack = SLACK;
    size_t most = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        TimeTrace_beginRequest(round, "across an update");
        TimeTrace_leaveRequest();
        for (uint64_t i = 0; i < EACH; i++) {
            TimeTrace_beginRequest(ROUNDS + round * EACH + i, "never ends");
            TimeTrace_leaveRequest();
            make_spans(10);
        }
        update();
        TimeTrace_endRequest(round);
        most = tt_scorer_burden(&watch.scorer) > most ? tt_scorer_burden(&watch.scorer) : most;
    }
    update();
    assert_true(watch.renewals >= 3);
    assert_true(most < ROUNDS * EACH / 4);
    assert_int_equal(total_of(true, "across an update"), ROUNDS);
    assert_int_equal(total_of(false, "span %d"), ROUNDS * EACH * 10);
    assert_nothing_lost();
}

/* Runs once within a poll, when the main thread has been copied and the helper has not. */
static void (*between)(void);
static int (*put_in_horizon)(struct tt_block_sink *sink, struct tt_block *block);

static int put_and_interrupt(struct tt_block_sink *sink, struct tt_block *block) {
    if (between && block->kind == TT_BLOCK_EVENTS && block->tid == (uint32_t)getpid()) {
        between();
        between = NULL;
    }
    return put_in_horizon(sink, block);
}

static int to_helper[2], from_helper[2];

static void *end_requests(void *unused) {
    for (uint64_t id; read(to_helper[0], &id, sizeof id) == sizeof id;) {
        TimeTrace_endRequest(id);
        if (write(from_helper[1], "", 1) != 1)
            break;
    }
    return unused;
}

static void pass_request(void) {
    static uint64_t id;
    char done;
    TimeTrace_beginRequest(++id, "passed on");
    TimeTrace_leaveRequest();
    assert_int_equal(write(to_helper[1], &id, sizeof id), sizeof id);
    assert_int_equal(read(from_helper[0], &done, 1), 1);
}

TEST(a_request_that_crosses_threads_during_a_poll_is_whole) {
    pthread_t helper;
    assert_int_equal(pipe(to_helper) | pipe(from_helper), 0);
    assert_int_equal(pthread_create(&helper, NULL, end_requests, NULL), 0);
    pass_request();
    update();
    put_in_horizon = watch.reading->horizon.sink.put;
    watch.reading->horizon.sink.put = put_and_interrupt;
    between = pass_request;
    update();
    assert_null(between);
    update();
    close(to_helper[1]);
    pthread_join(helper, NULL);
    assert_int_equal(total_of(true, "passed on"), 2);
    assert_nothing_lost();
}

TEST(percentiles_are_near_and_old_seconds_go) {
    struct tt_scoreboard board = {0};
    struct tt_scoreboard_row *row = tt_scoreboard_row(&board, true, "old");
    for (tt_time scale = 1; scale < INT64_MAX / 100000; scale *= 37) {
        int64_t second = 64 - __builtin_clzll(scale);
        for (tt_time i = 1; i <= 1000; i++)
            assert_int_equal(tt_seconds_add(&row->seconds, second, i * scale), 0);
        struct tt_figures figures = tt_seconds_figures(&row->seconds, second, second);
        assert_int_equal(figures.count, 1000);
        assert_float_equal((double)figures.median, 500.0 * (double)scale, 8.0 * (double)scale);
        assert_float_equal((double)figures.p99, 990.0 * (double)scale, 16.0 * (double)scale);
        assert_int_equal(figures.max, 1000 * scale);
    }
    board.now = 1000 * TT_SECOND;
    assert_int_equal(tt_seconds_add(&tt_scoreboard_row(&board, true, "new")->seconds, 999, 5), 0);
    assert_int_equal(tt_scoreboard_sweep(&board), 0);
    assert_int_equal(board.rows.count, 1);
    assert_string_equal(board.rows.items[0]->name, "new");
    assert_ptr_equal(tt_scoreboard_row(&board, true, "new"), board.rows.items[0]);
    tt_scoreboard_free(&board);
}

#define WATCH_TEST(name) cmocka_unit_test_setup_teardown(name, open_watch, close_watch)

int main(void) {
    const struct CMUnitTest tests[] = {
        WATCH_TEST(old_blocks_and_entries_are_let_go_and_each_span_counts_once),
        WATCH_TEST(events_that_a_ring_reused_unread_are_counted),
        WATCH_TEST(a_request_that_crosses_threads_during_a_poll_is_whole),
        WATCH_TEST(abandoned_requests_do_not_pile_up),
        cmocka_unit_test(percentiles_are_near_and_old_seconds_go),
    };
    char folder[] = "/tmp/timetrace-test-XXXXXX";
    if (!mkdtemp(folder))
        return 1;
    snprintf(path, sizeof path, "%s/live.ttrace", folder);
    int failures = TimeTrace_set("live", path) || cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    rmdir(folder);
    return failures;
}
