/* The patterns that switch call sites. */
#include "support/unit.h"

#include <fnmatch.h>

#include "live/poster.h"

static const struct tt_site_names site = {"table resized to %u, at last", "src/cache/items.c", 120};

TEST(a_pattern_matches_a_whole_format_file_or_place) {
    const char *const matching[] = {"-*",
                                    "-*resized*",
                                    "-items.c",
                                    "-items.c:*",
                                    "-items.c:120",
                                    "-items.c:1?0",
                                    "-cache/*",
                                    "-src/cache/items.c:120",
                                    "-table resized to %u\\, at last",
                                    "+x, -*.c",
                                    " -items.c , +x",
                                    "-items.c\r\n"};
    const char *const others[] = {"",     "-resized", "-tems.c",       "-items.c:12", "-items",
                                  "-\\*", "-ITEMS.C", "-*,+items.c:*", "-src",        "-items.c\\ "};
    for (size_t i = 0; i < TT_COUNT(matching); i++)
        if (tt_patterns_check(matching[i]) || tt_patterns_allow(matching[i], &site))
            fail_msg("%s", matching[i]);
    for (size_t i = 0; i < TT_COUNT(others); i++)
        if (tt_patterns_check(others[i]) || !tt_patterns_allow(others[i], &site))
            fail_msg("%s", others[i]);
}

TEST(stars_mean_what_they_do_to_fnmatch) {
    uint64_t seed = 1;
    int matches = 0;
    for (int round = 0; round < 20000; round++) {
        char pattern[8] = "", text[8] = "";
        for (size_t i = 0, length = random_next(&seed) % sizeof pattern; i < length; i++)
            pattern[i] = "ab*?"[random_next(&seed) % 4];
        for (size_t i = 0, length = random_next(&seed) % sizeof text; i < length; i++)
            text[i] = "ab"[random_next(&seed) % 2];
        bool is_match = tt_pattern_matches((struct tt_pattern){pattern, pattern + strlen(pattern), true},
                                           &(struct tt_site_names){text, "", 0});
        assert_int_equal(is_match, fnmatch(pattern, text, 0) == 0);
        matches += is_match;
    }
    assert_in_range(matches, 2000, 18000);
}

TEST(a_bad_list_is_refused_with_its_fault) {
    char vast[TT_MAX_PATTERNS + 2] = "";
    memset(vast, '-', sizeof vast - 1);
    assert_contains(tt_patterns_check("items.c"), "must start with + or -");
    assert_contains(tt_patterns_check("-read %d, wrote %d"), "\\,");
    assert_contains(tt_patterns_check("-*,+"), "no pattern");
    assert_contains(tt_patterns_check(vast), "2,047 bytes");
    assert_null(tt_patterns_check(vast + 1));
}

TEST(a_list_does_not_grow_with_switches_that_undo_each_other) {
    char list[TT_MAX_PATTERNS + 1] = "-a";
    const char *more = "-*,+a,+b\\,c,-a,+a,-a";
    for (struct tt_pattern pattern; tt_patterns_next(&more, &pattern);)
        assert_true(tt_patterns_append(list, pattern));
    assert_string_equal(list, "-*,+b\\,c,-a");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_matches_a_whole_format_file_or_place),
        cmocka_unit_test(stars_mean_what_they_do_to_fnmatch),
        cmocka_unit_test(a_bad_list_is_refused_with_its_fault),
        cmocka_unit_test(a_list_does_not_grow_with_switches_that_undo_each_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
