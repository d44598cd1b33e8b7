/* Prints what a lock and an unlock that nobody contends for take as the program has them bound, and what they
 * take in libc itself, in nanoseconds. Its argument is "mutex" or "rwlock"; "alone" for a mutex in a process
 * that has never had a second thread; or "once" for one that was waited for earlier. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/measure.h"

enum { ROUNDS = 1001, PAIRS = 5000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

struct pair {
    int (*lock)(void *), (*unlock)(void *);
    void *object;
};

static void *take_mutex(void *unused) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void run_a_thread(bool contends) {
    pthread_t thread;
    if (contends)
        pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, take_mutex, NULL);
    if (contends) {
        usleep(20000);
        pthread_mutex_unlock(&mutex);
    }
    pthread_join(thread, NULL);
}

static struct pair find_pair(void *library, bool is_rwlock) {
    struct pair pair = {.object = is_rwlock ? (void *)&rwlock : &mutex};
    void *lock = dlsym(library, is_rwlock ? "pthread_rwlock_rdlock" : "pthread_mutex_lock");
    void *unlock = dlsym(library, is_rwlock ? "pthread_rwlock_unlock" : "pthread_mutex_unlock");
    memcpy(&pair.lock, &lock, sizeof lock);
    memcpy(&pair.unlock, &unlock, sizeof unlock);
    return pair;
}

/* A copy for each contender, so that each call has one target, as in a real program. */
#define TIMER(name)                                 \
    static double name(void *context) {             \
        struct pair pair = *(struct pair *)context; \
        double start = measure_now_ns();            \
        for (int i = 0; i < PAIRS; i++) {           \
            pair.lock(pair.object);                 \
            pair.unlock(pair.object);               \
        }                                           \
        __asm__ volatile("" : : "g"(name));         \
        return (measure_now_ns() - start) / PAIRS;  \
    }

TIMER(time_libc)
TIMER(time_bound)

int main(int count, char **words) {
    if (count != 2)
        return 2;
    bool is_rwlock = strcmp(words[1], "rwlock") == 0;
    if (strcmp(words[1], "alone") != 0)
        run_a_thread(strcmp(words[1], "once") == 0);
    struct pair libc = find_pair(dlopen("libpthread.so.0", RTLD_NOW), is_rwlock);
    struct pair bound = find_pair(RTLD_DEFAULT, is_rwlock);
    struct contender contenders[] = {{.run = time_libc, .context = &libc},
                                     {.run = time_bound, .context = &bound}};
    measure_interleaved(contenders, 2, ROUNDS);
    printf("%f\n%f\n", contenders[0].cost * contenders[1].ratio, contenders[0].cost);
    return 0;
}
