/* Spends CPU time in the places that its arguments name. The tests compile it in several ways. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

SPINNER(in_main)
SPINNER(in_thread)
SPINNER(in_child)
SPINNER(in_handler)
SPINNER(under_big_frame)

static void *work(void *unused) {
    prctl(PR_SET_NAME, "worker", 0L, 0L, 0L);
    in_thread();
    return unused;
}

static void thread(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
}

static void child(void) {
    if (fork() == 0) {
        in_child();
        _exit(0);
    }
    wait(NULL);
}

static void handle(int number) {
    in_handler();
    sink += number;
}

static void interrupted(void) {
    signal(SIGUSR1, handle);
    sink += raise(SIGUSR1);
}

static void big_frame(void) {
    volatile char room[64 << 10];
    for (size_t i = 0; i < sizeof room; i++)
        room[i] = 1;
    under_big_frame();
    sink += room[0];
}

// NOLINTNEXTLINE(misc-no-recursion): the test chooses the depth
__attribute__((noinline)) static void descend(long depth) {
    if (depth)
        descend(depth - 1);
    else
        in_main();
    sink++;
}

static void deep(void) {
    const char *depth = getenv("DEPTH");
    descend(depth ? strtol(depth, NULL, 10) : 0);
}

static void in_vdso(void) {
    struct timespec now;
    for (long long end = cpu_ns() + SPIN_NS; cpu_ns() < end;)
        for (int i = 0; i < 2000; i++)
            clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

/* The second usually gets the addresses of the first. */
static void plugins(void) {
    static const char *const paths[] = {"./first.so", "./second.so"};
    for (int i = 0; i < 2; i++) {
        void *plugin = dlopen(paths[i], RTLD_NOW);
        ((void (*)(void))dlsym(plugin, "enter"))();
        dlclose(plugin);
    }
}

static void step(void) {
    printf("ready %d\n", (int)getpid());
    fflush(stdout);
    getchar();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {{"main", in_main},       {"thread", thread}, {"child", child},
                 {"signal", interrupted}, {"big", big_frame}, {"vdso", in_vdso},
                 {"plugins", plugins},    {"step", step},     {"deep", deep}};
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof steps / sizeof *steps; j++)
            if (strcmp(argv[i], steps[j].name) == 0)
                steps[j].run();
    return 0;
}
