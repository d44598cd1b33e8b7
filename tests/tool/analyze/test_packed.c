#include "support/unit.h"

#include "analyze/packed.h"

enum { COUNT = 3 * TT_PACKED_CHUNK + 7 };

static tt_time draw(uint64_t *seed, int bits) {
    return (tt_time)((random_next(seed) >> (64 - bits)) - 1000);
}

static void assert_holds(const struct tt_packed *list, const tt_time *times) {
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(tt_packed_at(list, i), times[i]);
}

TEST(times_of_any_width_come_back_and_can_be_replaced_by_wider_or_narrower_ones) {
    uint64_t seed = 1;
    for (int bits = 1; bits <= 64; bits++) {
        struct tt_packed list = {0};
        tt_time times[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(tt_packed_add(&list, times[i] = draw(&seed, bits)), 0);
        assert_holds(&list, times);
        for (int changes = 0; changes < 40; changes++) {
            size_t i = random_next(&seed) % COUNT;
            times[i] = draw(&seed, changes % 2 ? bits : 1 + (int)(random_next(&seed) % 64));
            assert_int_equal(tt_packed_set(&list, i, times[i]), 0);
            assert_holds(&list, times);
        }
        tt_packed_free(&list);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_of_any_width_come_back_and_can_be_replaced_by_wider_or_narrower_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
