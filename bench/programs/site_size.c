/* SITES sites with one int each, as C or C++. The code of one is the difference between two builds. */
#include <timetrace.h>

#define ONE(x) x
#define ELEVEN(x) x x x x x x x x x x x
#ifndef SITES
#define SITES ONE
#endif

void with_sites(int number);

void with_sites(int number) {
    SITES(TimeTrace_record("site %d", number); __asm__ __volatile__("" : "+r"(number));)
}
