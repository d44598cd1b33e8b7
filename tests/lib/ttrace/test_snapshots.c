/* What several snapshots of one process say of its losses. */
#include "support/unit.h"

#include "ttrace/source.h"

static int produce_process(void *info, struct tt_block_sink *sink) {
    static struct tt_block block;
    tt_block_start(&block, TT_BLOCK_PROCESS, 7);
    memcpy(block.words, info, sizeof(struct tt_process_info));
    block.used = tt_words_for(sizeof(struct tt_process_info));
    return sink->put(sink, &block);
}

TEST(dropped_events_count_once_in_any_order) {
    struct tt_process_info infos[] = {{.dropped = 3, .stated_rate = 1e9},
                                      {.dropped = 5, .stated_rate = 1e9, .flags = TT_PROCESS_POOL_FULL},
                                      {.dropped = 2, .stated_rate = 1e9, .resets = 1}};
    for (size_t first = 0; first < TT_COUNT(infos); first++) {
        struct tt_trace *trace = tt_trace_create();
        struct tt_index *index = tt_ttrace_add_index(trace);
        for (size_t i = first; i < first + TT_COUNT(infos); i++)
            assert_int_equal(
                tt_ttrace_copy_to_index(index, produce_process, &infos[i % TT_COUNT(infos)], "t"), 0);
        assert_int_equal(tt_index_update(index), 0);
        assert_int_equal(trace->notes.count, 2);
        assert_string_equal(trace->notes.items[0].text, "7 events were dropped for lack of room");
        assert_non_null(strstr(trace->notes.items[1].text, "reached their cap"));
        tt_trace_close(trace);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(dropped_events_count_once_in_any_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
