/* cmocka, with the headers that it expects before it. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define skip_because(reason)                                 \
    do {                                                     \
        print_message("%s skipped: %s\n", __func__, reason); \
        skip();                                              \
    } while (0)

/* glibc has it since 2.27. */
#ifndef MFD_CLOEXEC
#define MFD_CLOEXEC 1
#define memfd_create(name, flags) ((int)syscall(SYS_memfd_create, name, flags))
#endif

/* cmocka 1.1.5's own takes NaN for equal to anything, and rounds to float. */
#undef assert_float_equal
#define assert_float_equal(value, expected, tolerance)               \
    do {                                                             \
        double got = (value), wanted = (expected);                   \
        if (!(__builtin_fabs(got - wanted) <= (tolerance)))          \
            fail_msg("%s is %.17g, not %.17g", #value, got, wanted); \
    } while (0)

static inline void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in \"%.2000s\"", part, text ? text : "(null)");
}

/* Seeded, so that a failure repeats. */
static inline uint64_t random_next(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    uint64_t mixed = (*seed ^ *seed >> 32) * 0xd6e8feb86659fd93u;
    return mixed ^ mixed >> 32;
}

#endif
