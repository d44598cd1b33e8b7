/* `sleeper DEPTH COUNT` sleeps COUNT times, DEPTH calls down. Each time has a stack of its own. */
#include <stdlib.h>
#include <unistd.h>

static volatile int sink;

/* Each bit of `turns` picks a return address. The nops keep the compiler from merging the two calls. */
// NOLINTNEXTLINE(misc-no-recursion): the test chooses the depth
__attribute__((noinline)) static void descend(long depth, unsigned long turns) {
    if (depth == 1) {
        usleep(20);
        sink = 0;
    } else if (turns & 1) {
        __asm__ volatile("nop" ::: "memory");
        descend(depth - 1, turns >> 1);
        __asm__ volatile("nop" ::: "memory");
    } else {
        __asm__ volatile("nop; nop" ::: "memory");
        descend(depth - 1, turns >> 1);
        __asm__ volatile("nop; nop" ::: "memory");
    }
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    long depth = strtol(argv[1], NULL, 10);
    for (unsigned long turns = strtoul(argv[2], NULL, 10); turns--;)
        descend(depth, turns);
    return 0;
}
