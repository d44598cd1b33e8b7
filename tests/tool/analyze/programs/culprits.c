/* An event loop with no trace points. Every turn runs a decoy, which takes more time in all than the cause
 * that strikes one turn in a hundred.
 *
 * Usage: culprits (none | cpu | sleep | read | lock | chain | crowd) */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { TURNS = 1500, EVERY = 100, DECOY_US = 400, CAUSE_US = 30000 };

/* The store keeps a last call from becoming a jump, which would leave no frame. */
#define FRAME __attribute__((noinline)) static void
#define KEEP_FRAME() (sink = __LINE__)
static _Thread_local volatile unsigned sink;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER, log_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t wake_helper, wake_logger, helper_is_ready, logger_is_ready;
static int answers[2];
static const char *cause;

static bool is(const char *name) {
    return strcmp(cause, name) == 0;
}

static long cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

FRAME compute(long microseconds) {
    for (long end = cpu_microseconds() + microseconds; cpu_microseconds() < end;)
        for (int i = 0; i < 20000; i++)
            sink = sink * 3 + 1;
}

FRAME decoy(void) {
    compute(DECOY_US);
    KEEP_FRAME();
}

FRAME rebuild_index(void) {
    compute(CAUSE_US);
    KEEP_FRAME();
}

FRAME back_off(void) {
    usleep(CAUSE_US);
    KEEP_FRAME();
}

FRAME ask_backend(void) {
    char answer;
    sem_post(&wake_helper);
    if (read(answers[0], &answer, 1) != 1)
        abort();
    KEEP_FRAME();
}

FRAME look_up(void) {
    pthread_mutex_lock(&table_lock);
    pthread_mutex_unlock(&table_lock);
    KEEP_FRAME();
}

FRAME append_to_log(void) {
    pthread_mutex_lock(&log_lock);
    pthread_mutex_unlock(&log_lock);
    KEEP_FRAME();
}

static void *run_logger(void *unused) {
    while (!sem_wait(&wake_logger)) {
        pthread_mutex_lock(&log_lock);
        sem_post(&logger_is_ready);
        back_off();
        pthread_mutex_unlock(&log_lock);
    }
    return unused;
}

static void hold_table(void) {
    if (is("chain")) {
        sem_post(&wake_logger);
        sem_wait(&logger_is_ready);
    }
    pthread_mutex_lock(&table_lock);
    sem_post(&helper_is_ready);
    (is("chain") ? append_to_log : rebuild_index)();
    pthread_mutex_unlock(&table_lock);
}

static void *run_helper(void *unused) {
    while (!sem_wait(&wake_helper)) {
        if (is("crowd"))
            compute(CAUSE_US / 3);
        else if (!is("read"))
            hold_table();
        else if (usleep(CAUSE_US) || write(answers[1], "", 1) != 1)
            abort();
    }
    return unused;
}

FRAME serve(bool strikes) {
    decoy();
    if (strikes && is("cpu"))
        rebuild_index();
    if (strikes && is("sleep"))
        back_off();
    if (strikes && is("read"))
        ask_backend();
    if (strikes && (is("lock") || is("chain") || is("crowd")))
        sem_post(&wake_helper);
    if (strikes && (is("lock") || is("chain")))
        sem_wait(&helper_is_ready);
    look_up();
    KEEP_FRAME();
}

static void start(const char *name, void *(*run)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, NULL) || pthread_setname_np(thread, name))
        abort();
}

int main(int argc, char **argv) {
    int requests[2];
    char request;
    if (argc != 2 || pipe(requests) || pipe(answers) || sem_init(&wake_helper, 0, 0) ||
        sem_init(&wake_logger, 0, 0) || sem_init(&helper_is_ready, 0, 0) || sem_init(&logger_is_ready, 0, 0))
        return 2;
    cause = argv[1];
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (is("crowd") && sched_setaffinity(0, sizeof one, &one))
        return 2;
    start("helper", run_helper);
    start("logger", run_logger);
    for (int turn = 0; turn < TURNS; turn++) {
        struct pollfd ready = {requests[0], POLLIN, 0};
        if (write(requests[1], "", 1) != 1 || poll(&ready, 1, -1) != 1 || read(requests[0], &request, 1) != 1)
            return 1;
        serve(turn % EVERY == EVERY / 2);
    }
    return 0;
}
