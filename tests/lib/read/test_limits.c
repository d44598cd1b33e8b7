/* The limits of a trace, from just inside and just outside. */
#include "support/recorded.h"

#include <stdlib.h>

#include "format/site.h"
#include "read/source.h"
#include "record/pool.h"
#include "ttrace/source.h"

TEST(a_long_file_name_keeps_its_end) {
    static char name[TT_MAX_FILE_NAME + 2];
    static struct TimeTraceDetail_site sites[2];
    memset(name, 'n', TT_MAX_FILE_NAME + 1);
    name[0] = '<';
    name[1] = '[';
    for (int i = 0; i < 2; i++) {
        sites[i] = (struct TimeTraceDetail_site){.file = name + 1 - i, .isLiteral = 1};
        TimeTraceDetail_record_v1(&sites[i], "here", 0, NULL, 0);
    }
    struct tt_trace *trace = recorded_trace();
    for (int i = 0; i < 2; i++)
        assert_string_equal(expect_event(trace, "here")->site->file, name + 1);
    expect_end(trace);
}

TEST(times_stop_at_seven_years) {
    const double year = 365.25 * 86400;
    uint64_t start = TimeTraceClock_now();
    TimeTrace_recordAt(start, "now");
    TimeTrace_recordAt(start + TimeTraceClock_fromSeconds(7 * year), "inside");
    TimeTrace_recordAt(start + TimeTraceClock_fromSeconds(8 * year), "outside");
    struct tt_trace *trace = recorded_trace();
    expect_event(trace, "now");
    assert_true(__builtin_fabs((double)expect_event(trace, "inside")->time / (7 * year * 1e10) - 1) < 0.01);
    assert_int_equal(expect_event(trace, "outside")->time, TT_TIME_LIMIT / 2);
    expect_end(trace);
}

/* Processes with one counter each, all different. */
static int produce_counters(void *count, struct tt_block_sink *sink) {
    struct tt_block block;
    for (int i = 1; i <= *(int *)count; i++) {
        tt_block_start(&block, TT_BLOCK_CATALOG, i);
        snprintf((char *)(tt_block_add_record(&block, TT_RECORD_COUNTER, 5) + 1), 16, "c%d", i);
        assert_int_equal(sink->put(sink, &block), 0);
    }
    return 0;
}

TEST(traces_together_have_at_most_32_counters) {
    for (int count = 32; count <= 33; count++) {
        struct tt_trace *trace = tt_trace_create();
        assert_int_equal(tt_ttrace_add_blocks(trace, produce_counters, &count, "t"), 0);
        assert_int_equal(trace->counters.keys.count, 32);
        assert_int_equal(has_note(trace, "more than 32 different counters"), count == 33);
        stop_reading(trace);
    }
}

TEST(a_site_number_has_twenty_bits) {
    uint32_t words[8] = {0};
    struct tt_site_record site = {.number = TT_MAX_SITE, .format = "", .file = ""};
    tt_site_record_encode(&site, words);
    assert_true(tt_site_record_decode(&site, words, 8));
    words[0]++;
    assert_false(tt_site_record_decode(&site, words, 8));
}

/* Last, since it leaves the catalog full. Each of these formats takes one of its blocks. */
TEST(events_of_sites_past_the_catalog_are_counted) {
    enum { FORMATS = TT_POOL_CATALOG_BLOCKS + 100 };
    static char text[FORMATS + TT_MAX_FORMAT];
    memset(text, 'x', sizeof text - 1);
    for (int i = 0; i < FORMATS; i++)
        TimeTrace_record(text + i);
    struct tt_trace *trace = recorded_trace();
    char note[64];
    assert_in_range(trace->event_count, TT_POOL_CATALOG_BLOCKS - 2, TT_POOL_CATALOG_BLOCKS);
    snprintf(note, sizeof note, "%d events were dropped", FORMATS - (int)trace->event_count);
    assert_true(has_note(trace, note) && has_note(trace, "no room for more call sites"));
    stop_reading(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FRESH_TEST(a_long_file_name_keeps_its_end),
        FRESH_TEST(times_stop_at_seven_years),
        FRESH_TEST(traces_together_have_at_most_32_counters),
        FRESH_TEST(a_site_number_has_twenty_bits),
        FRESH_TEST(events_of_sites_past_the_catalog_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
