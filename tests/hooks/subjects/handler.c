/* A handler that calls a tiny helper 200 times, leaves its parser by longjmp in one call of ten, and takes a
 * rare detour. It knows nothing of timetrace. Usage: handler CALLS DETOUR_MICROSECONDS */
#include <setjmp.h>
#include <stdlib.h>

#include "subject.h"

static jmp_buf recovery;
static long detour_microseconds;

APART static void helper(unsigned value) {
    sink = value;
}

APART static void reject(void) {
    longjmp(recovery, 1);
}

APART static void parse(int request) {
    if (request % 10 == 3)
        reject();
    sink++;
}

/* Its frame is larger than those that the jump has left, and it may be the handler's very next call. */
APART static void detour(void) {
    volatile char buffer[600];
    buffer[0] = 0;
    spin(detour_microseconds + buffer[0]);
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
    detour_microseconds = strtol(argv[2], NULL, 10);
    for (int request = 0, count = (int)strtol(argv[1], NULL, 10); request < count; request++)
        handler(request);
    return 0;
}
