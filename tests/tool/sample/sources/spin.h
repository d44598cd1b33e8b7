/* Functions that use a fixed amount of CPU time, however busy the machine is. */
#ifndef SPIN_H
#define SPIN_H

#include <time.h>

enum { SPIN_NS = 25000000 };

static volatile long sink;

static long long cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

__attribute__((always_inline)) static inline void spin(int step) {
    for (long long end = cpu_ns() + SPIN_NS; cpu_ns() < end;)
        for (int i = 0; i < 50000; i++)
            sink += step;
}

/* Each differs from the others, or the compiler would make them one. */
#define SPINNER(name)                                  \
    __attribute__((noinline)) static void name(void) { \
        spin(__LINE__);                                \
    }

#endif
