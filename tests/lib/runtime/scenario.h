/* What the scenario programs share. They record numbered items, which audit.h counts. */
#ifndef TESTS_FLIGHT_SCENARIO_H
#define TESTS_FLIGHT_SCENARIO_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "timetrace.h"

/* A series counts up from 0. The third number gives away a torn event. */
#define ITEM_FORMAT "item %u of series %u, check %u"
#define ITEM(series, number) TimeTrace_record(ITEM_FORMAT, number, series, item_check(series, number))
enum { ITEMS_PER_BLOCK = 200 };

static inline unsigned item_check(unsigned series, unsigned number) {
    return (number + 1) * 2654435761u ^ series << 20;
}

static inline void record_items(unsigned series, unsigned first, unsigned count) {
    for (unsigned number = first; number < first + count; number++)
        ITEM(series, number);
}

/* Its argument was read between the thread's previous event and itself, which lets times be checked. */
#define CLOCK_FORMAT "the clock read %llu"

static inline void record_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    TimeTrace_record(CLOCK_FORMAT, now.tv_sec * 1000000000ull + now.tv_nsec);
}

#define EXPECT(condition) expect_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define EXPECT_EQUAL(got, wanted) \
    expect_equal((long long)(got), (long long)(wanted), #got, __FILE__, __LINE__)

static inline void expect_equal(long long got, long long wanted, const char *text, const char *file,
                                int line) {
    if (got == wanted)
        return;
    dprintf(STDERR_FILENO, "%s:%d: %s is %lld, not %lld\n", file, line, text, got, wanted);
    _exit(1);
}

#define SET(name, value) EXPECT_EQUAL(TimeTrace_set(name, value), 0)

/* Returns the exit status, or minus the signal. */
static inline int wait_for(pid_t child) {
    int status;
    while (waitpid(child, &status, 0) < 0)
        EXPECT_EQUAL(errno, EINTR);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static inline pthread_t start_thread(void *(*body)(void *), uintptr_t argument) {
    pthread_t thread;
    EXPECT_EQUAL(pthread_create(&thread, NULL, body, (void *)argument), 0);
    return thread;
}

static inline void run_thread(void *(*body)(void *), uintptr_t argument) {
    pthread_join(start_thread(body, argument), NULL);
}

static inline void handle(int number, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags | SA_RESTART};
    EXPECT_EQUAL(sigaction(number, &action, NULL), 0);
}

/* Zeroed memory that forked children share. */
static inline void *share(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(memory != MAP_FAILED);
    return memory;
}

/* Seeded, so that a failure has a chance to repeat. */
static inline unsigned random_below(unsigned limit) {
    static unsigned seed = 1;
    return (unsigned)rand_r(&seed) % limit;
}

struct scenario {
    const char *name;
    void (*run)(unsigned size);
};

/* PROGRAM SCENARIO [SIZE] */
#define SCENARIOS(...)                                                                       \
    int main(int count, char **arguments) {                                                  \
        static const struct scenario scenarios[] = {__VA_ARGS__};                            \
        for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {     \
            if (strcmp(arguments[1], scenarios[i].name) == 0) {                              \
                scenarios[i].run(count > 2 ? (unsigned)strtoul(arguments[2], NULL, 10) : 0); \
                return 0;                                                                    \
            }                                                                                \
        }                                                                                    \
        return 2;                                                                            \
    }
#define SCENARIO(name) \
    { #name, name }

#endif
