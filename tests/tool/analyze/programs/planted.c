/* Requests of which every tenth sleeps in one step and spins in the next, for as long in each. */
#include <time.h>
#include <timetrace.h>

enum { PLANTED_NS = 5000000 };

static long long cpu_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(void) {
    TimeTrace_nameThread("main");
    for (int i = 0; i < 100; i++) {
        TimeTrace_scope("request %d", i);
        if (i % 10 == 5)
            nanosleep(&(struct timespec){.tv_nsec = PLANTED_NS}, NULL);
        TimeTrace_record("slept");
        for (long long end = cpu_ns() + PLANTED_NS; i % 10 == 5 && cpu_ns() < end;)
            continue;
        TimeTrace_record("spun");
    }
    return 0;
}
