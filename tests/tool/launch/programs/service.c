/* A service that lives through many windows in little time. It obeys one line of stdin at a time, and answers
 * each with its pid: `serve COUNT`, `incident MILLISECONDS`, `jobs COUNT` (short processes), `threads COUNT`.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <timetrace.h>
#include <unistd.h>

static unsigned long served;
static sem_t has_begun, may_stall;

static void serve(unsigned long count) {
    for (unsigned long end = served + count; served < end; served++) {
        TimeTrace_request(served, "get");
        TimeTrace_record("served %lu", served);
    }
}

/* Its span begins several blocks before the request that it holds up. */
static void *rebuild(void *milliseconds) {
    TimeTrace_nameThread("rebuilder");
    {
        TimeTrace_scope("rebuild");
        for (int i = 0; i < 1500; i++)
            TimeTrace_record("part %d", i);
        sem_post(&has_begun);
        sem_wait(&may_stall);
        usleep(1000 * *(unsigned long *)milliseconds);
    }
    return NULL;
}

static void incident(unsigned long milliseconds) {
    pthread_t thread;
    pthread_create(&thread, NULL, rebuild, &milliseconds);
    sem_wait(&has_begun);
    TimeTrace_request(served, "get");
    TimeTrace_record("incident of %lu ms", milliseconds);
    sem_post(&may_stall);
    pthread_join(thread, NULL);
}

static void jobs(unsigned long count) {
    static unsigned long started;
    for (unsigned long end = started + count; started < end; started++) {
        if (!fork()) {
            TimeTrace_record("job %lu", started);
            _exit(0);
        }
        wait(NULL);
    }
}

static void *serve_one(void *unused) {
    serve(1);
    return unused;
}

static void threads(unsigned long count) {
    for (pthread_t thread; count--; pthread_join(thread, NULL))
        pthread_create(&thread, NULL, serve_one, NULL);
}

int main(void) {
    static const struct {
        const char *word;
        void (*run)(unsigned long number);
    } orders[] = {{"serve ", serve}, {"incident ", incident}, {"jobs ", jobs}, {"threads ", threads}};
    sem_init(&has_begun, 0, 0);
    sem_init(&may_stall, 0, 0);
    for (char line[80]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
            if (strncmp(line, orders[i].word, strlen(orders[i].word)) == 0)
                orders[i].run(strtoul(line + strlen(orders[i].word), NULL, 10));
        printf("done %d\n", (int)getpid());
    }
    return 0;
}
