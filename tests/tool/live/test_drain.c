#include <string.h>

#include "live/drain.h"
#include "support/unit.h"

/* The rings' blocks are interleaved in runs, as they are when threads grow together. */
enum { THREADS = 4, RUN = 16, RING = 512, FIXED = 2, BLOCKS = FIXED + THREADS * RING, MOST_USES = 8192 };

static struct tt_block pool[BLOCKS];
static uint32_t opened[THREADS], descriptions;
static uint8_t copies[THREADS][MOST_USES];
static struct tt_drain drain;

static int count_copy(struct tt_block_sink *sink, struct tt_block *block) {
    (void)sink;
    if (block->kind != TT_BLOCK_EVENTS) {
        descriptions++;
        return 0;
    }
    assert_true(descriptions);
    copies[block->thread - 1][block->sequence - 1]++;
    return 0;
}

static struct tt_block *block_of(int thread, uint32_t use) {
    return &pool[FIXED + (use % RING / RUN * THREADS + thread) * RUN + use % RUN];
}

static void open_blocks(int thread, int count) {
    while (count--) {
        if (opened[thread])
            block_of(thread, opened[thread] - 1)->flags |= TT_BLOCK_SEALED;
        else
            pool[1].words[offsetof(struct tt_process_info, threads) / 4]++;
        struct tt_block *block = block_of(thread, opened[thread]);
        block->version += 2;
        block->kind = TT_BLOCK_EVENTS;
        block->flags = 0;
        block->thread = thread + 1;
        block->sequence = ++opened[thread];
    }
}

static void start(void) {
    static struct tt_block_sink sink = {count_copy};
    memset(pool, 0, sizeof pool);
    memset(opened, 0, sizeof opened);
    memset(copies, 0, sizeof copies);
    descriptions = 0;
    memcpy(pool, &(struct tt_file_header){.blocks_in_use = BLOCKS}, sizeof(struct tt_file_header));
    tt_block_start(&pool[1], TT_BLOCK_PROCESS, 1);
    tt_drain_free(&drain);
    assert_int_equal(tt_drain_open(&drain, pool, BLOCKS, &sink), 0);
}

static void assert_copies(int thread, uint32_t from, uint32_t to, int count) {
    for (; from < to; from++)
        assert_int_equal(copies[thread][from], count);
}

static void go_round(int polls, int blocks) {
    while (polls--) {
        for (int thread = 0; thread < THREADS; thread++)
            open_blocks(thread, blocks);
        assert_int_equal(tt_drain_poll(&drain, 0), 0);
        for (int thread = 0; thread < THREADS && blocks; thread++)
            assert_copies(thread, opened[thread] - blocks, opened[thread] - 1, 1);
    }
}

TEST(every_block_comes_once) {
    start();
    go_round(20, RING - 1 - 200);
    block_of(0, opened[0] - 5)->flags |= TT_BLOCK_KEPT;
    tt_drain_finish(&drain);
    for (int thread = 0; thread < THREADS; thread++)
        assert_copies(thread, 0, opened[thread], 1);
    assert_int_equal(descriptions, 1);
}

TEST(polling_costs_what_was_written_whatever_the_pools_size) {
    start();
    go_round(2 * RING / 8, 8);
    drain.looks = 0;
    go_round(100, 0);
    assert_int_equal(drain.looks, 100 * THREADS);
    drain.looks = 0;
    go_round(100, 8);
    assert_in_range(drain.looks, 1, 100 * THREADS * (2 * 8 + 1));
}

TEST(a_ring_that_has_lapped_is_found_again) {
    start();
    go_round(3, 1);
    open_blocks(0, 3 * RING);
    go_round(3, 1);
    assert_copies(0, 2, 2 * RING + 4, 0);
    assert_copies(0, 2 * RING + 4, opened[0] - 1, 1);
}

TEST(a_new_thread_is_found_at_once) {
    start();
    go_round(3, 0);
    open_blocks(2, 10);
    go_round(1, 0);
    assert_copies(2, 0, 9, 1);
    assert_copies(2, 9, 10, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_comes_once),
        cmocka_unit_test(polling_costs_what_was_written_whatever_the_pools_size),
        cmocka_unit_test(a_ring_that_has_lapped_is_found_again),
        cmocka_unit_test(a_new_thread_is_found_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
