/* A handler that calls a tiny helper 200 times, leaves its parser by longjmp in one call of ten, and takes a
 * rare detour. It knows nothing of timetrace. Usage: handler CALLS DETOUR_MICROSECONDS */
#include <setjmp.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline))

static jmp_buf recovery;
static volatile unsigned sink;
static long detour_ns;

APART static void helper(unsigned value) {
    sink += value;
}

APART static void reject(int request) {
    sink = request;
    longjmp(recovery, 1);
}

APART static void parse(int request) {
    if (request % 10 == 3)
        reject(request);
    sink++;
}

/* Its frame is larger than those that the jump has left, and it may be their handler's very next call. */
APART static void detour(void) {
    struct timespec times[40];
    clock_gettime(CLOCK_MONOTONIC, &times[0]);
    do
        clock_gettime(CLOCK_MONOTONIC, &times[1]);
    while ((times[1].tv_sec - times[0].tv_sec) * 1000000000 + times[1].tv_nsec - times[0].tv_nsec <
           detour_ns);
}

APART static void handler(int request) {
    for (unsigned i = 0; i < 200; i++)
        helper(i);
    if (!setjmp(recovery))
        parse(request);
    if (request % 25 == 23)
        detour();
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    detour_ns = strtol(argv[2], NULL, 10) * 1000;
    for (int request = 0, count = (int)strtol(argv[1], NULL, 10); request < count; request++)
        handler(request);
    return 0;
}
