/* Numbers, escaping, typed values and tables. */
#include "support/unit.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/parse.h"
#include "base/table.h"

TEST(integers_print_as_printf_does) {
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        int64_t value = i ? (int64_t)random_next(&seed) >> (i % 64) : INT64_MIN;
        char ours[TT_NUMBER_ROOM], theirs[TT_NUMBER_ROOM];
        *tt_put_i64(ours, value) = '\0';
        snprintf(theirs, sizeof theirs, "%" PRId64, value);
        assert_string_equal(ours, theirs);
    }
}

TEST(durations_get_three_figures_and_a_unit) {
    char text[TT_NUMBER_ROOM];
    assert_string_equal(tt_duration_text(text, 412300), "412 µs");
    assert_string_equal(tt_duration_text(text, 999.7), "1.00 µs");
    assert_string_equal(tt_duration_text(text, -2.5), "-2.5 ns");
    assert_string_equal(tt_duration_text(text, 7.2e12), "7200 s");
}

static void assert_escapes(void (*escape)(struct tt_output *, const char *, size_t), const char *text,
                           const char *expected) {
    struct tt_output output;
    assert_int_equal(tt_output_open_memory(&output), 0);
    escape(&output, text, strlen(text));
    assert_string_equal(tt_output_text(&output), expected);
    tt_output_close(&output);
}

TEST(text_stays_text) {
    assert_escapes(tt_escape_line, "a\n\033[2J\xc2\x9b\xff é\\", "a\\n\\x1b[2J\\xc2\\x9b\\xff é\\");
    assert_escapes(tt_escape_line,
                   "12345\x7f"
                   "789",
                   "12345\\x7f789");
    assert_escapes(tt_escape_csv, "=cmd()", "'=cmd()");
    assert_escapes(tt_escape_csv, " -1,\"x\"\n", "\"' -1,\"\"x\"\"\\n\"");
    assert_escapes(tt_escape_json, "</script>\"\\\n\xed\xa0",
                   "\"\\u003c/script>\\\"\\\\\\u000a\\\\xed\\\\xa0\"");
}

TEST(sizes_and_durations_read_as_typed) {
    uint64_t size;
    double nanoseconds;
    assert_true(tt_parse_size(" 1.5 MiB\r", &size) && size == 3 << 19);
    assert_true(tt_parse_size("2gb", &size) && size == UINT64_C(2) << 30);
    static const char *const bad[] = {"", "K", "-1", "1x", "0x10", "nan", "1e30", "1,5M", "4 K K"};
    for (size_t i = 0; i < TT_COUNT(bad); i++)
        assert_false(tt_parse_size(bad[i], &size));
    assert_true(tt_parse_duration("1.5µs", &nanoseconds) && nanoseconds == 1500);
    assert_true(tt_parse_duration("0", &nanoseconds));
    assert_false(tt_parse_duration("15", &nanoseconds));
    assert_true(tt_parse_u64("0XfF", &size) && size == 255);
    assert_false(tt_parse_u64("18446744073709551616", &size));
}

TEST(a_table_has_three_forms) {
    static const char *const expected[] = {
        "name     time\n日本  1.23 µs\n=a          -\n", "name,time\n日本,1234.5\n'=a,\n",
        "[\n  {\"name\": \"日本\", \"time\": 1234.5},\n  {\"name\": \"=a\", \"time\": null}\n]\n"};
    for (enum tt_table_format format = TT_TABLE_TEXT; format <= TT_TABLE_JSON; format++) {
        struct tt_output output;
        struct tt_table table;
        assert_int_equal(tt_output_open_memory(&output), 0);
        assert_int_equal(tt_table_open(&table, &output, format), 0);
        tt_table_column(&table, "name", TT_ALIGN_LEFT);
        tt_table_column(&table, "time", TT_ALIGN_RIGHT);
        tt_table_text(&table, "日本");
        tt_table_time(&table, 12345);
        tt_table_text(&table, "=a");
        tt_table_empty(&table);
        tt_table_close(&table);
        assert_string_equal(tt_output_text(&output), expected[format]);
        tt_output_close(&output);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_print_as_printf_does),
        cmocka_unit_test(durations_get_three_figures_and_a_unit),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(sizes_and_durations_read_as_typed),
        cmocka_unit_test(a_table_has_three_forms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
