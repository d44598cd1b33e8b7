/* What the programs with function hooks share. */
#ifndef SUBJECT_H
#define SUBJECT_H

#include <time.h>

#ifdef __clang__
#define APART __attribute__((noinline, used))
#else
#define APART __attribute__((noipa, used))
#endif

static volatile __thread unsigned sink __attribute__((unused));

__attribute__((always_inline, no_instrument_function)) static inline void spin(long microseconds) {
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < microseconds * 1000);
}

#endif
