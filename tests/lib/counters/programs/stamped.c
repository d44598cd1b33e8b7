/* stamped ENDING: records steps that each fault in as many pages as their message says, on two threads, and
 * then ends as told: "save" to saved.ttrace, "crash", "fork", or anything else for a plain exit. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <timetrace.h>

#include "lib/pmu/pages.h"

static __attribute__((noinline)) void step(const char *word, unsigned pages) {
    if (pages)
        fault_pages(pages);
    TimeTrace_record("%s %u", word, pages);
}

/* There are enough steps to fill several blocks of the ring. */
static void *take_steps(void *name) {
    TimeTrace_nameThread(name);
    for (int i = 0; i < 3; i++)
        step("warm-up", 1);
    for (unsigned i = 0; i < 400; i++)
        step("pages", i % 50 ? i % 3 : 100 + i);
    return NULL;
}

int main(int count, char **words) {
    const char *ending = count > 1 ? words[1] : "";
    pthread_t thread;
    pthread_create(&thread, NULL, take_steps, "worker");
    take_steps("main");
    pthread_join(thread, NULL);
    if (strcmp(ending, "save") == 0)
        return TimeTrace_save("saved.ttrace") != 0;
    if (strcmp(ending, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "fork") == 0) {
        int status;
        if (fork() == 0)
            take_steps("child");
        else if (wait(&status) < 0 || status)
            return 1;
    }
    return 0;
}
