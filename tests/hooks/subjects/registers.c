/* Passes and returns values in every kind of register. Run with the fallback clock, every event calls this
 * program's clock_gettime, which has hooks too, and which wrecks all the registers that a callee may. */
#include <complex.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "subject.h"

static int failures, clock_reads;

#define CHECK(condition) (void)((condition) || (failures++, fprintf(stderr, "%s\n", #condition)))

int clock_gettime(clockid_t clock, struct timespec *time) { // NOLINT(readability-inconsistent-*)
    clock_reads++;
#ifdef __x86_64__
    __asm__ __volatile__("fninit\n"
                         ".irp i, 0, 1, 2, 3, 4, 5, 6, 7\n"
                         "pcmpeqb %%xmm\\i, %%xmm\\i\n"
                         ".endr\n"
                         ".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
                         "mov $-1, %%\\name\n"
                         ".endr" ::
                             : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1",
                               "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7");
    if (__builtin_cpu_supports("avx"))
        __asm__ __volatile__("vzeroupper");
#endif
    errno = EDOM;
    return (int)syscall(SYS_clock_gettime, clock, time);
}

APART static double scalars(long a, long b, long c, long d, long e, long f, double p, double q, double r,
                            double s, double t, double u, double v, double w) {
    CHECK(a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6);
    CHECK(p == 1 && q == 2 && r == 3 && s == 4 && t == 5 && u == 6 && v == 7 && w == 8);
    return w;
}

APART static double variadic(int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    while (count--)
        sum += va_arg(arguments, double); // NOLINT(clang-analyzer-valist.Uninitialized): it is started
    va_end(arguments);
    return sum;
}

#define ECHO(name, type)                 \
    APART static type name(type value) { \
        return value;                    \
    }

ECHO(two_integers, __int128)
ECHO(two_doubles, double complex)
ECHO(two_long_doubles, long double complex)

/* The last of eight is in the last register. */
#define VECTORS(name, bytes, attributes)                                                         \
    typedef long name##_type __attribute__((vector_size(bytes)));                                \
    attributes APART static name##_type name##_echo(name##_type a, name##_type b, name##_type c, \
                                                    name##_type d, name##_type e, name##_type f, \
                                                    name##_type g, name##_type h) {              \
        return a + b + c + d + e + f + g + h;                                                    \
    }                                                                                            \
    attributes APART static void name(void) {                                                    \
        name##_type one = (name##_type){0} + (long)sink + 1;                                     \
        name##_type sum = name##_echo(one, one, one, one, one, one, one, one);                   \
        CHECK(sum[0] == 8 && sum[(bytes) / sizeof(long) - 1] == 8);                              \
    }

VECTORS(narrow_vectors, 16, )
#ifdef __x86_64__
VECTORS(wide_vectors, 32, __attribute__((target("avx2"))))
VECTORS(widest_vectors, 64, __attribute__((target("avx512f"))))
#endif

APART static int error_number(void) {
    return errno;
}

int main(void) {
    for (int i = 0; i < 300; i++) {
        __int128 wide = (__int128)(i + 1) << 64 | 5;
        CHECK(scalars(1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6, 7, 8) == 8);
        CHECK(variadic(3, 1.0, 2.0, 4.0) == 7);
        CHECK(two_integers(wide) == wide);
        CHECK(two_doubles(i + 2 * I) == i + 2 * I);
        CHECK(two_long_doubles(i + 2 * I) == i + 2 * I);
        narrow_vectors();
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2"))
            wide_vectors();
        if (__builtin_cpu_supports("avx512f"))
            widest_vectors();
#endif
        errno = ERANGE;
        CHECK(error_number() == ERANGE);
    }
    printf("%d\n", clock_reads);
    return failures != 0;
}
