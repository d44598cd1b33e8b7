/* Functions that TIMETRACE_FUNCTIONS=auto must mute, and others that it must not. */
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.h"
#include "timetrace.h"

enum { CALLS = 40000 };

APART static void resize(void) {
    sink++;
}

APART static void insert(int key) {
    if (key % 1000 == 999)
        resize();
    sink++;
}

APART static void seldom_called(void) {
    sink++;
}

APART static void sometimes_slow(int key) {
    if (key % 200 == 0)
        spin(20);
}

static int parked, released;

/* The first call is still open, on another thread, when the function is muted. */
APART static void open_meanwhile(int waits) {
    __atomic_fetch_add(&parked, waits, __ATOMIC_RELAXED);
    while (waits && !__atomic_load_n(&released, __ATOMIC_RELAXED))
        usleep(100);
}

APART static void *park(void *unused) {
    open_meanwhile(1);
    TimeTrace_record("after the call that was open");
    seldom_called();
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, park, NULL);
    while (!__atomic_load_n(&parked, __ATOMIC_RELAXED))
        usleep(100);
    for (int i = 0; i < CALLS; i++) {
        insert(i);
        open_meanwhile(0);
        sometimes_slow(i);
        if (i % 8 == 0)
            seldom_called();
    }
    __atomic_store_n(&released, 1, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    if (fork() == 0)
        insert(999);
    else
        wait(NULL);
    return TimeTrace_set("functions", "all") == -EBUSY ? 3 : 0;
}
