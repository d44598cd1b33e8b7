/* Threads that pthread_setname_np() names after their first event. One exits, and three outlive main. */
#include "lib/runtime/scenario.h"

static pthread_barrier_t are_named;

static void rename_to(const char *name) {
    TimeTrace_record("started");
    EXPECT_EQUAL(pthread_setname_np(pthread_self(), name), 0);
    TimeTrace_record("should be %s", name);
}

static void *exit_renamed(void *unused) {
    rename_to("exited");
    return unused;
}

static void *stay(void *which) {
    if ((uintptr_t)which == 0) {
        rename_to("fifteen-letters");
    } else if ((uintptr_t)which == 1) {
        pthread_setname_np(pthread_self(), "earlier");
        rename_to("later");
    } else {
        TimeTrace_nameThread("chosen");
        pthread_setname_np(pthread_self(), "ignored");
        TimeTrace_record("should be %s", "chosen");
    }
    pthread_barrier_wait(&are_named);
    for (;;)
        pause();
    return NULL;
}

int main(void) {
    pthread_barrier_init(&are_named, NULL, 4);
    run_thread(exit_renamed, 0);
    for (uintptr_t i = 0; i < 3; i++)
        pthread_detach(start_thread(stay, i));
    pthread_barrier_wait(&are_named);
    return 0;
}
