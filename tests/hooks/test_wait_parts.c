/* The parts of the hooks that need no preloading. Their sources are included, since no archive holds them. */
#include "../../src/hooks/waits/handoffs.c" // NOLINT(bugprone-suspicious-include)
#include "../../src/hooks/waits/loops.c"    // NOLINT(bugprone-suspicious-include)
#include "support/unit.h"

enum { MS = 1 << 21 };

static void the_longest_holder_is_named_and_not_the_first_or_the_last(void **state) {
    tt_handoff_note(state, 1, 11 * MS);
    tt_handoff_note(state, 2, 90 * MS);
    for (uint32_t i = 1; i <= 1000; i++)
        tt_handoff_note(state, 3 + i % 2, 90 * MS + 1000 * i);
    struct tt_handoff found = tt_handoff_find_holder(state, 10 * MS, 92 * MS);
    assert_int_equal(found.tid, 2);
    assert_false(found.has_others);
}

static void a_lock_that_went_round_has_no_one_holder(void **state) {
    static int lock;
    (void)state;
    for (uint32_t i = 0; i <= 100; i++)
        tt_handoff_note(&lock, 1 + i % 3, (100 + i) * MS);
    assert_true(tt_handoff_find_holder(&lock, 100 * MS, 200 * MS).has_others);
    assert_int_equal(tt_handoff_find_holder(&lock, 201 * MS, 300 * MS).tid, 0);
}

static void a_waker_is_sure_only_if_it_was_alone(void **state) {
    static int condition;
    (void)state;
    tt_handoff_note(&condition, 1, 5 * MS);
    tt_handoff_note(&condition, 2, 20 * MS);
    assert_int_equal(tt_handoff_find_waker(&condition, 10 * MS, 21 * MS).tid, 2);
    assert_false(tt_handoff_find_waker(&condition, 10 * MS, 21 * MS).has_others);
    assert_true(tt_handoff_find_waker(&condition, 1 * MS, 21 * MS).has_others);
    assert_int_equal(tt_handoff_find_waker(&condition, 25 * MS, 30 * MS).tid, 0);
}

static const struct tt_poll outer = {9000, -1}, inner = {8000, -1}, inner_epoll = {7000, 5};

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_holder_is_named_and_not_the_first_or_the_last),
        cmocka_unit_test(a_lock_that_went_round_has_no_one_holder),
        cmocka_unit_test(a_waker_is_sure_only_if_it_was_alone),
        cmocka_unit_test(a_poll_in_every_handler_does_not_end_turns),
        cmocka_unit_test(a_poll_at_the_start_gives_way_to_the_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
