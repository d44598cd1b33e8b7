/* Calls a function with an empty body, in whatever way it was built to be traced. With no argument it prints
 * what a call costs, in pairs of clock reads and then in nanoseconds. With one, it only makes that many. */
#include <stdio.h>
#include <stdlib.h>

#include "support/loops.h"

__attribute__((noinline)) static void empty(void) {
    __asm__ __volatile__("");
}

TIMED_LOOP(calls, empty())

int main(int argc, char **argv) {
    if (argc > 1) {
        for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
            empty();
        return 0;
    }
    struct contender contenders[] = {{.run = bare_clock}, {.run = calls}};
    measure_interleaved(contenders, 2, LOOP_ROUNDS / 4);
    printf("%f\n%f\n", contenders[1].ratio / 2, contenders[1].cost);
    return 0;
}
