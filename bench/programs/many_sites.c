/* 4,000 sites with one int each, hit in turn: more code and data than the first-level caches hold. */
#include <timetrace.h>

#include "programs/event_loops.h"

#ifdef __clang_analyzer__ /* which would take minutes over them all */
#define TEN(x) x
#else
#define TEN(x) x x x x x x x x x x
#endif
#define HUNDRED_SITES(name)                                  \
    __attribute__((noinline)) static void name(unsigned i) { \
        TEN(TEN(TimeTrace_record("site %u", i);))            \
    }
#define DIGITS(each, n)                                                                                \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) \
        each(n##9)
#define FORTY(each) DIGITS(each, sites_0) DIGITS(each, sites_1) DIGITS(each, sites_2) DIGITS(each, sites_3)
#define CALL(name) name(i);

enum { SITES = 4000 };

FORTY(HUNDRED_SITES)

double many_sites(void *context) {
    (void)context;
    double start = measure_now_ns();
    for (unsigned i = 0; i < LOOP_TURNS / SITES; i++) {
        FORTY(CALL)
    }
    return (measure_now_ns() - start) / LOOP_TURNS;
}
