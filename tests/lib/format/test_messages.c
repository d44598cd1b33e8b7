/* Messages print as printf would have printed them. */
#include "support/recorded.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <wchar.h>

#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wformat-extra-args"

/* A format with its arguments, and what the C library makes of them, one conversion at a time. */
struct sample {
    struct TimeTraceDetail_site site;
    char format[256], expected[4096];
    size_t expected_length;
    uint32_t types, count, packed[16], words;
};

static uint64_t seed = 1;

static uint64_t below(uint64_t limit) {
    return random_next(&seed) % limit;
}

static void add_argument(struct sample *sample, uint32_t type, uint64_t bits) {
    sample->types |= type << 4 * sample->count++;
    sample->packed[sample->words++] = (uint32_t)bits;
    if (type > TIMETRACE_UINT32_)
        sample->packed[sample->words++] = (uint32_t)(bits >> 32);
}

static double random_double(void) {
    static const double special[] = {0,     -0.0,   0.5,      2.5,       1e-5, 123456789,
                                     1e300, 5e-324, INFINITY, -INFINITY, NAN};
    return below(3) ? (double)(int64_t)random_next(&seed) / (double)(UINT64_C(1) << below(64))
                    : special[below(TT_COUNT(special))];
}

#define EXPECT(value)                                                                   \
    (sample->expected_length += stars == 0   ? snprintf(to, 500, start, value)          \
                                : stars == 1 ? snprintf(to, 500, start, star[0], value) \
                                             : snprintf(to, 500, start, star[0], star[1], value))

static void add_conversion(struct sample *sample) {
    static const char *const sizes[] = {"", "", "hh", "h", "l", "ll", "z", "j", "t"};
    static const char *const strings[] = {"", "a", "two words", "100%s %n", "naïve", NULL};
    char *start = sample->format + strlen(sample->format), *next = start,
         *to = sample->expected + sample->expected_length;
    char letter = "ddiuuxXocspfFeEgGaA"[below(19)];
    int stars = 0, star[2] = {0};
    *next++ = '%';
    for (uint64_t flags = below(4) ? below(3) : 0; flags; flags--)
        *next++ = "-+ #0"[below(5)];
    for (int part = 0; part < 2; part++) {
        uint64_t form = below(5);
        if (part && form < 3)
            *next++ = '.';
        if (form == 0)
            next += sprintf(next, "%d", (int)below(25) + !part);
        if (form == 1) {
            *next++ = '*';
            add_argument(sample, TIMETRACE_INT32_, star[stars++] = (int)below(40) - 15);
        }
    }
    uint64_t size = strchr("diuxXo", letter) ? below(TT_COUNT(sizes)) : 0;
    int64_t number = below(8) ? (int64_t)random_next(&seed) >> below(64) : 0;
    sprintf(next, "%s%c", sizes[size], letter);
    if (letter == 's') {
        const char *text = strings[below(TT_COUNT(strings))];
        add_argument(sample, TIMETRACE_CHARS_, (uintptr_t)text);
        EXPECT(text);
    } else if (strchr("fFeEgGaA", letter)) {
        double real = random_double();
        add_argument(sample, TIMETRACE_DOUBLE_, TimeTraceDetail_doubleBits(real));
        EXPECT(real);
    } else if (letter == 'p' || size > 3) {
        add_argument(sample, letter == 'p' ? TIMETRACE_POINTER_ + below(2) : TIMETRACE_INT64_ + below(2),
                     number);
        EXPECT(number);
    } else {
        add_argument(sample, TIMETRACE_INT32_ + below(2), number);
        EXPECT((int)number);
    }
}

static void make_sample(struct sample *sample) {
    static const char *const literals[][2] = {
        {"", ""},    {" ", " "},     {"a=", "a="},
        {"%%", "%"}, {"é\n", "é\n"}, {"a rather longer text ", "a rather longer text "}};
    *sample = (struct sample){.site = TIMETRACE_SITE_(TIMETRACE_POINT_, 1)};
    for (uint64_t parts = 1 + below(5); parts && sample->count <= 5; parts--) {
        const char *const *literal = literals[below(TT_COUNT(literals))];
        stpcpy(sample->format + strlen(sample->format), literal[0]);
        sample->expected_length =
            stpcpy(sample->expected + sample->expected_length, literal[1]) - sample->expected;
        add_conversion(sample);
    }
}

TEST(random_formats_match_the_c_library) {
    static struct sample samples[200];
    for (int round = 0; round < 60; round++) {
        TimeTrace_reset();
        for (struct sample *sample = samples; sample < samples + TT_COUNT(samples); sample++) {
            make_sample(sample);
            TimeTraceDetail_record_v1(&sample->site, sample->format, sample->types, sample->packed, 0);
        }
        struct tt_trace *trace = recorded_trace();
        for (struct sample *sample = samples; sample < samples + TT_COUNT(samples); sample++) {
            size_t length;
            const char *message = message_of(read_event(trace), &length);
            if (length != sample->expected_length || memcmp(message, sample->expected, length) != 0)
                fail_msg("\"%s\" gave \"%s\", not \"%s\"", sample->format, message, sample->expected);
        }
        expect_end(trace);
    }
}

/* Twice, so that both the first hit and the inline path are checked. */
#define GIVES(expected, ...)               \
    do {                                   \
        TimeTrace_reset();                 \
        for (int hit = 0; hit < 2; hit++)  \
            TimeTrace_record(__VA_ARGS__); \
        expect_twice(expected);            \
    } while (0)

static void expect_twice(const char *expected) {
    struct tt_trace *trace = recorded_trace();
    expect_event(trace, expected);
    expect_event(trace, expected);
    expect_end(trace);
}

TEST(every_kind_of_argument_is_stored) {
    struct {
        int small : 3;
        unsigned long long wide : 40;
    } bits = {-2, 1ull << 39};
    unsigned char bytes[] = "bytes";
    GIVES("-1 4294967295 -9223372036854775808 18446744073709551615", "%d %u %lld %llu", -1, UINT_MAX,
          LLONG_MIN, ULLONG_MAX);
    GIVES("x -3 1 -2 549755813888", "%c %hd %d %d %llu", 'x', (short)-3, (bool)7, bits.small, bits.wide);
    GIVES("1.5 2.25 0.1", "%g %g %.1Lf", 1.5f, 2.25, 0.1L);
    GIVES("bytes 0x10 (nil)", "%s %p %p", bytes, (char *)16, NULL);
    GIVES("1 2 3 4 5 6 7 8", "%ld %ld %ld %ld %ld %ld %ld %ld", 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
    GIVES("101 0b101", "%b %#b", 5, 5);
}

TEST(what_is_not_supported_prints_as_written) {
    int count = 7;
    GIVES("%n 1 %m %ls 2 %1$d %y 50%", "%n %d %m %ls %d %1$d %y 50%", &count, 1, L"wide", 2);
    assert_int_equal(count, 7);
}

TEST(a_mismatch_shows_what_was_given) {
    GIVES("5 1234567890123 2.5 0x8", "%s %s %s %s", 5, 1234567890123, 2.5, (int *)8);
    GIVES("2.5 7 -5 4294967296", "%d %f %ld %u", 2.5, 7, -5, 1ull << 32);
    GIVES("1 (missing %s) (missing %*d)", "%d %s %*d", 1);
    GIVES("extra", "extra", 1, "two");
    GIVES("(null)", (const char *)NULL);
}

TEST(strings_are_copied_up_to_the_limit) {
    char text[300] = {0}, expected[300];
    memset(text, 'a', 255);
    GIVES(text, "%s", text);
    snprintf(expected, sizeof expected, "%s...", text);
    text[255] = 'b';
    GIVES(expected, "%s", text);
    GIVES(expected, "%.280s", text);
    strcpy(text + 254, "é");
    strcpy(expected + 254, "...");
    GIVES(expected, "%s", text);

    TimeTrace_reset();
    strcpy(text, "before");
    TimeTrace_record("%s", text);
    strcpy(text, "after");
    struct tt_trace *trace = recorded_trace();
    expect_event(trace, "before");
    expect_end(trace);
}

TEST(a_precision_bounds_what_is_read) {
    enum { PAGES = 1 << 16 };
    char *pages = mmap(NULL, 2 * PAGES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + PAGES, PAGES, PROT_NONE), 0);
    char *unterminated = memset(pages + PAGES - 3, 'z', 3);
    GIVES("zzz zz ", "%.*s %.2s %.0s", 3, unterminated, unterminated + 1, unterminated + 3);
    munmap(pages, 2 * PAGES);
}

TEST(formats_and_widths_stop_at_their_limits) {
    static char fits[2049], too_long[2050], expected[4097];
    memset(fits, 'f', 2048);
    GIVES(fits, fits);
    memset(too_long, 'f', 2049);
    snprintf(expected, sizeof expected, "%s...", fits);
    GIVES(expected, too_long);
    snprintf(expected, sizeof expected, "%4096d", 1);
    GIVES(expected, "%4096d", 1);
    GIVES(expected, "%4097d", 1);
    GIVES(expected, "%*d", INT_MAX, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FRESH_TEST(every_kind_of_argument_is_stored),   FRESH_TEST(what_is_not_supported_prints_as_written),
        FRESH_TEST(a_mismatch_shows_what_was_given),    FRESH_TEST(strings_are_copied_up_to_the_limit),
        FRESH_TEST(a_precision_bounds_what_is_read),    FRESH_TEST(formats_and_widths_stop_at_their_limits),
        FRESH_TEST(random_formats_match_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
