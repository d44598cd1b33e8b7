/* Which layers a run keeps, and that its lapses cover exactly the rest. Layer n is at the time n. */
#include <stdlib.h>
#include <string.h>

#include "launch/layer_store.h"
#include "support/unit.h"
#include "ttrace/lapses.h"

enum { NEWEST = 100, MOST_TIME = 5000 };
enum state { ABSENT, RECENT, KEPT };

static struct tt_layer_store store;
static struct tt_slow_times times;
static uint8_t states[MOST_TIME];
static bool is_in_lapse[MOST_TIME];
static char note[400];
static uint64_t now;

static bool add(struct tt_block *block, const struct tt_outside_layer *layer) {
    uint32_t *words = tt_block_add_record(block, TT_RECORD_SWITCH, 1);
    if (words)
        *words = (uint32_t)layer->from_ns;
    return words;
}

static int take_block(struct tt_block_sink *sink, struct tt_block *block) {
    (void)sink;
    for (struct tt_record record = {0}; tt_block_next_record(block, &record);) {
        const uint32_t *words = record.words;
        if (tt_record_is(&record, TT_RECORD_NOTE, 2))
            snprintf(note, sizeof note, "%s", (const char *)(words + 1));
        else if (tt_record_is(&record, TT_RECORD_LAPSE, 5))
            memset(is_in_lapse + words[1], true, words[3] + 1 - words[1]);
        else
            states[words[0]] = block->flags & TT_BLOCK_KEPT ? KEPT : RECENT;
    }
    return 0;
}

static void start(bool streams) {
    static const struct tt_layer_kind kind = {TT_LAYER_SWITCHES, "things", NEWEST, add};
    static struct tt_result result = {.saver.sink.put = take_block};
    tt_layer_store_free(&store);
    memset(&store, 0, sizeof store);
    memset(states, 0, sizeof states);
    memset(is_in_lapse, 0, sizeof is_in_lapse);
    note[0] = 0;
    now = times.all.count = 0;
    tt_block_start(&store.block, TT_BLOCK_SWITCHES, 0);
    assert_int_equal(tt_layer_store_start(&store, &kind, &result, streams), 0);
}

static void run_until(uint64_t end) {
    while (now < end) {
        now++;
        tt_layer_store_add(&store, (struct tt_outside_layer){.from_ns = now, .to_ns = now});
    }
}

static void publish(size_t place, uint64_t from, uint64_t to) {
    struct tt_slow_time *time = tt_array_at(&times.all, place);
    if (!time)
        abort();
    *time = (struct tt_slow_time){1, from, from, to};
    tt_layer_store_keep(&store, &times);
}

static void finish(void) {
    tt_layer_store_finish(&store);
    for (uint64_t time = 1; time <= now; time++)
        if (states[time] == ABSENT && !is_in_lapse[time])
            fail_msg("layer %d is missing in silence", (int)time);
}

static void assert_all(uint64_t from, uint64_t to, enum state state) {
    for (uint64_t time = from; time <= to; time++) {
        assert_int_equal(states[time], state);
        assert_int_equal(is_in_lapse[time], state == ABSENT);
    }
}

TEST(up_to_the_limit_or_when_streaming_nothing_is_dropped) {
    for (int streams = 0; streams < 2; streams++) {
        start(streams);
        run_until(streams ? 3000 : NEWEST);
        finish();
        assert_all(1, now, RECENT);
        assert_string_equal(note, "");
    }
}

TEST(past_it_the_newest_stay_with_those_of_slow_requests) {
    start(false);
    run_until(250);
    publish(0, 200, 219);
    run_until(1000);
    finish();
    assert_all(1, 199, ABSENT);
    assert_all(200, 219, KEPT);
    assert_all(220, 900, ABSENT);
    assert_all(901, 1000, RECENT);
    assert_contains(note, "880 older things were dropped");
    assert_contains(note, "and of the slowest requests");
}

TEST(a_request_that_is_published_late_lacks_what_had_gone) {
    start(false);
    run_until(310);
    publish(0, 200, 219);
    run_until(1000);
    finish();
    assert_all(1, 210, ABSENT);
    assert_all(211, 219, KEPT);
}

TEST(a_request_that_is_displaced_makes_room) {
    start(false);
    for (uint64_t time = 200; time <= 2000; time += 200) {
        run_until(time);
        publish(0, time - 40, time - 1);
    }
    run_until(3000);
    finish();
    assert_all(1, 1959, ABSENT);
    assert_all(1960, 1999, KEPT);
}

TEST(a_request_too_long_for_the_room_keeps_its_start) {
    start(false);
    publish(0, 10, 500);
    run_until(1000);
    finish();
    assert_all(10, 59, KEPT);
    assert_all(60, 900, ABSENT);
}

TEST(whatever_is_published_no_layer_is_missing_in_silence) {
    for (uint64_t seed = 0, round = 0; round < 20; round++) {
        start(false);
        while (now < MOST_TIME - 100) {
            run_until(now + random_next(&seed) % 90);
            uint64_t to = now - random_next(&seed) % (now / 8 + 1);
            publish(random_next(&seed) % 4, to - random_next(&seed) % (to < 40 ? to + 1 : 40), to);
            assert_true(store.held.count <= NEWEST / 2);
        }
        finish();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(up_to_the_limit_or_when_streaming_nothing_is_dropped),
        cmocka_unit_test(past_it_the_newest_stay_with_those_of_slow_requests),
        cmocka_unit_test(a_request_that_is_published_late_lacks_what_had_gone),
        cmocka_unit_test(a_request_that_is_displaced_makes_room),
        cmocka_unit_test(a_request_too_long_for_the_room_keeps_its_start),
        cmocka_unit_test(whatever_is_published_no_layer_is_missing_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
