/* Prints the CPU time, in nanoseconds, of a lock and an unlock that nobody contends for. Its argument is
 * "mutex" or "rwlock", or "alone" for a mutex in a process that has never had a second thread. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { PAIRS = 3000000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void *do_nothing(void *unused) {
    return unused;
}

int main(int count, char **words) {
    pthread_t thread;
    if (count != 2)
        return 2;
    if (strcmp(words[1], "alone") != 0 && pthread_create(&thread, NULL, do_nothing, NULL) == 0)
        pthread_join(thread, NULL);
    double start = cpu_ns();
    if (strcmp(words[1], "rwlock") == 0) {
        for (int i = 0; i < PAIRS; i++) {
            pthread_rwlock_rdlock(&rwlock);
            pthread_rwlock_unlock(&rwlock);
        }
    } else {
        for (int i = 0; i < PAIRS; i++) {
            pthread_mutex_lock(&mutex);
            pthread_mutex_unlock(&mutex);
        }
    }
    printf("%f\n", (cpu_ns() - start) / PAIRS);
    return 0;
}
