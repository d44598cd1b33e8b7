/* The parts of the hooks that need no preloading. Their sources are included, since no archive holds them. */
#include "../../src/hooks/waits/handoffs.c" // NOLINT(bugprone-suspicious-include)
#include "../../src/hooks/waits/loops.c"    // NOLINT(bugprone-suspicious-include)
#include "support/unit.h"

enum { MS = 1 << 21 };

static void the_longest_holder_is_named_and_not_the_first_or_the_last(void **state) {
    tt_handoff_note(state, 1, TT_HANDOFF_IN_TURN, 11 * MS);
    tt_handoff_note(state, 2, TT_HANDOFF_IN_TURN, 90 * MS);
    for (uint32_t i = 1; i <= 1000; i++)
        tt_handoff_note(state, 3 + i % 2, TT_HANDOFF_IN_TURN, 90 * MS + 1000 * i);
    struct tt_handoff found = tt_handoff_find_holder(state, 10 * MS, 92 * MS);
    assert_int_equal(found.tid, 2);
    assert_false(found.has_others);
    assert_int_equal(found.ticks_left, 2 * MS - 1000 * 1000);
}

static void of_readers_the_one_that_read_for_longest_is_named(void **state) {
    static int lock;
    (void)state;
    for (uint64_t at = 12 * MS; at < 50 * MS; at += 2 * MS)
        tt_handoff_note(&lock, 1, at, at + 100);
    tt_handoff_note(&lock, 2, 0, 50 * MS);
    tt_handoff_note(&lock, 1, 49 * MS, 51 * MS);
    struct tt_handoff found = tt_handoff_find_holder(&lock, 10 * MS, 51 * MS);
    assert_int_equal(found.tid, 2);
    assert_false(found.has_others);
}

static void a_lock_that_went_round_has_no_one_holder(void **state) {
    static int lock;
    (void)state;
    for (uint32_t i = 0; i <= 100; i++)
        tt_handoff_note(&lock, 1 + i % 3, TT_HANDOFF_IN_TURN, (100 + i) * MS);
    assert_true(tt_handoff_find_holder(&lock, 100 * MS, 200 * MS).has_others);
    assert_int_equal(tt_handoff_find_holder(&lock, 201 * MS, 300 * MS).tid, 0);
}

static void a_waker_is_sure_only_if_it_was_alone(void **state) {
    static int condition;
    (void)state;
    tt_handoff_note(&condition, 1, TT_HANDOFF_IN_TURN, 5 * MS);
    tt_handoff_note(&condition, 2, TT_HANDOFF_IN_TURN, 20 * MS);
    assert_int_equal(tt_handoff_find_waker(&condition, 10 * MS, 21 * MS).tid, 2);
    assert_false(tt_handoff_find_waker(&condition, 10 * MS, 21 * MS).has_others);
    assert_true(tt_handoff_find_waker(&condition, 1 * MS, 21 * MS).has_others);
    assert_int_equal(tt_handoff_find_waker(&condition, 10 * MS, 60 * MS).ticks_left, 40 * MS);
    assert_int_equal(tt_handoff_find_waker(&condition, 25 * MS, 30 * MS).tid, 0);
}

static const struct tt_poll outer = {9000, -1, .top = 9100}, inner = {8000, -1, .top = 8100},
                            inner_epoll = {7000, 5, .top = 7100};

static void a_poll_in_every_handler_does_not_end_turns(void **state) {
    struct tt_loop loop = {0};
    (void)state;
    assert_int_equal(tt_loop_judge(&loop, outer), TT_POLL_STARTS_LOOP);
    for (int i = 0; i < 2000; i++) {
        assert_int_equal(tt_loop_judge(&loop, inner), TT_POLL_WAITS);
        assert_int_equal(tt_loop_judge(&loop, outer), TT_POLL_ENDS_TURN);
    }
    assert_int_equal(tt_loop_judge(&loop, inner_epoll), TT_POLL_WAITS);
}

static void a_poll_at_the_start_gives_way_to_the_loop(void **state) {
    struct tt_loop loop = {0};
    (void)state;
    tt_loop_judge(&loop, outer);
    for (int i = 0; i < 10; i++)
        tt_loop_judge(&loop, inner);
    assert_int_equal(tt_loop_judge(&loop, inner), TT_POLL_ENDS_TURN);

    loop = (struct tt_loop){0};
    tt_loop_judge(&loop, outer);
    assert_int_equal(tt_loop_judge(&loop, inner_epoll), TT_POLL_STARTS_LOOP);
    assert_int_equal(tt_loop_judge(&loop, outer), TT_POLL_WAITS);
}

static void of_polls_at_one_depth_only_that_of_a_single_descriptor_is_a_wait(void **state) {
    const struct tt_poll many = {5000, -1, 9100, false, .caller = 1},
                         one = {9000, -1, 9100, true, .caller = 2};
    struct tt_loop loop = {0};
    (void)state;
    tt_loop_judge(&loop, one);
    assert_int_equal(tt_loop_judge(&loop, many), TT_POLL_STARTS_LOOP);
    assert_int_equal(tt_loop_judge(&loop, one), TT_POLL_WAITS);
    assert_int_equal(tt_loop_judge(&loop, outer), TT_POLL_ENDS_TURN);
    assert_int_equal(tt_loop_judge(&loop, many), TT_POLL_ENDS_TURN);
    const struct tt_poll shrunk = {5064, -1, 9100, true, .caller = 1};
    assert_int_equal(tt_loop_judge(&loop, shrunk), TT_POLL_ENDS_TURN);

    const struct tt_poll loops_epoll = {9000, 5, .top = 9100}, handlers_epoll = {8900, 6, .top = 9100};
    assert_int_equal(tt_loop_judge(&loop, loops_epoll), TT_POLL_STARTS_LOOP);
    assert_int_equal(tt_loop_judge(&loop, handlers_epoll), TT_POLL_WAITS);
    assert_int_equal(tt_loop_judge(&loop, loops_epoll), TT_POLL_ENDS_TURN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_holder_is_named_and_not_the_first_or_the_last),
        cmocka_unit_test(of_readers_the_one_that_read_for_longest_is_named),
        cmocka_unit_test(a_lock_that_went_round_has_no_one_holder),
        cmocka_unit_test(a_waker_is_sure_only_if_it_was_alone),
        cmocka_unit_test(a_poll_in_every_handler_does_not_end_turns),
        cmocka_unit_test(a_poll_at_the_start_gives_way_to_the_loop),
        cmocka_unit_test(of_polls_at_one_depth_only_that_of_a_single_descriptor_is_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
