/* Events from before main, after a thread's end, and during exit. The trace is written by TIMETRACE_OUTPUT.
 */
#include <limits.h>

#include "lib/runtime/scenario.h"

enum { CONSTRUCTOR, AT_EXIT, DESTRUCTOR, THREAD, KEY, WORKERS };

/* Sooner than the recorder's own. */
__attribute__((constructor(101))) static void early(void) {
    record_items(CONSTRUCTOR, 0, 2);
}

__attribute__((constructor)) static void usual(void) {
    record_items(CONSTRUCTOR, 2, 2);
}

static void at_exit(void) {
    record_items(AT_EXIT, 0, 2);
}

__attribute__((destructor)) static void late(void) {
    record_items(DESTRUCTOR, 0, 2);
}

static pthread_key_t key;
static unsigned next_key_item, rounds;

/* The recorder's key is older, so each round of this comes after the thread has given up its rings. */
static void destroy_key(void *round) {
    if (rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
        record_items(KEY, next_key_item++, 1);
    else
        TimeTrace_record("no item, since abandoned blocks are not reused in order");
    if ((uintptr_t)round < rounds)
        pthread_setspecific(key, (char *)round + 1);
}

static void *set_key(void *number) {
    ITEM(THREAD, (unsigned)(uintptr_t)number);
    pthread_setspecific(key, (void *)1);
    return NULL;
}

static void destructors(unsigned how_many_rounds) {
    rounds = how_many_rounds;
    atexit(at_exit);
    pthread_key_create(&key, destroy_key);
    for (unsigned i = 0; i < 10; i++)
        run_thread(set_key, i);
}

/* Each thread's last event comes after the last round of destructors that could take its rings back. Main's
 * ring and one thread's fit in the pool, but not those of all threads. */
static void abandoning(unsigned count) {
    rounds = PTHREAD_DESTRUCTOR_ITERATIONS;
    pthread_key_create(&key, destroy_key);
    for (unsigned i = 0; i < count; i++)
        run_thread(set_key, i);
}

/* The main ring grows into the first block of a thread, and leaves those of its destructors. */
static void displacing(unsigned unused) {
    (void)unused;
    rounds = 2;
    pthread_key_create(&key, destroy_key);
    run_thread(set_key, 0);
    record_items(WORKERS, 0, 300);
}

static pthread_barrier_t all_recording;

static void *record_for_ever(void *series) {
    for (unsigned i = 0;; i++) {
        ITEM((unsigned)(uintptr_t)series, i);
        if (i == 1000)
            pthread_barrier_wait(&all_recording);
    }
    return NULL;
}

static void exiting(unsigned workers) {
    pthread_barrier_init(&all_recording, NULL, workers + 1);
    for (unsigned i = 0; i < workers; i++)
        pthread_detach(start_thread(record_for_ever, WORKERS + i));
    pthread_barrier_wait(&all_recording);
}

SCENARIOS(SCENARIO(destructors), SCENARIO(abandoning), SCENARIO(displacing), SCENARIO(exiting))
