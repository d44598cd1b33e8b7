/* A small cache server. An event loop hands each request to a worker, and sends the reply when that is done.
 * A background thread saves a snapshot of the cache now and then. Most requests are quick; a few are not.
 *
 * Usage: server [REQUESTS] */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <timetrace.h>

enum { WORKERS = 2, CLIENTS = 4, KEYS = 1024, SNAPSHOT_EVERY = 250 };

#ifndef DISK_MICROSECONDS
#define DISK_MICROSECONDS 40000
#endif

struct request {
    unsigned id, key, value;
};

/* Each is a pipe. A request is written in one piece, so several threads can share one. */
static int to_workers[2], to_loop[2], to_saver[2];

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned cache[KEYS], snapshot[KEYS];

static void die(const char *what) {
    perror(what);
    exit(1);
}

static void put(const int queue[2], struct request request) {
    if (write(queue[1], &request, sizeof request) != sizeof request)
        die("write");
}

/* Returns 0 once the queue is closed and empty. */
static int take(const int queue[2], struct request *request) {
    return read(queue[0], request, sizeof *request) == sizeof *request;
}

static void *work(void *unused) {
    TimeTrace_nameThread("worker");
    for (struct request request; take(to_workers, &request); put(to_loop, request)) {
        TimeTrace_enterRequest(request.id);
        pthread_mutex_lock(&cache_lock);
        TimeTrace_record("cache locked");
        request.value = ++cache[request.key];
        pthread_mutex_unlock(&cache_lock);
        TimeTrace_record("key %u updated", request.key);
        TimeTrace_leaveRequest();
    }
    return unused;
}

/* A sleep stands in for the disk, so that the demo leaves no file behind. */
static void write_to_disk(void) {
    usleep(DISK_MICROSECONDS);
}

static void *save(void *unused) {
    TimeTrace_nameThread("saver");
    for (struct request request; take(to_saver, &request);) {
        pthread_mutex_lock(&cache_lock);
        TimeTrace_begin("save snapshot");
        memcpy(snapshot, cache, sizeof cache);
        write_to_disk();
        TimeTrace_end();
        pthread_mutex_unlock(&cache_lock);
    }
    return unused;
}

static void accept_request(unsigned id) {
    struct request request = {.id = id, .key = id * 7 % KEYS};
    TimeTrace_beginRequest(id, "increment key %u", request.key);
    TimeTrace_leaveRequest();
    put(to_workers, request);
}

/* Each client sends its next request as soon as it has its reply. */
static void run_loop(unsigned count) {
    TimeTrace_nameThread("loop");
    for (unsigned accepted = 0, answered = 0; answered < count; answered++) {
        while (accepted < count && accepted < answered + CLIENTS)
            accept_request(++accepted);
        struct request reply;
        if (!take(to_loop, &reply))
            die("read");
        TimeTrace_endRequest(reply.id);
        if (reply.id % SNAPSHOT_EVERY == SNAPSHOT_EVERY / 2)
            put(to_saver, reply);
    }
}

int main(int argc, char **argv) {
    char *end = "";
    long count = argc > 1 ? strtol(argv[1], &end, 10) : 4000;
    if (argc > 2 || *end || count < 1 || count > 1000000000) {
        fprintf(stderr, "usage: %s [REQUESTS]\n", argv[0]);
        return 2;
    }
    if (pipe(to_workers) || pipe(to_loop) || pipe(to_saver))
        die("pipe");
    pthread_t threads[WORKERS + 1];
    for (int i = 0; i <= WORKERS; i++)
        if (pthread_create(&threads[i], NULL, i < WORKERS ? work : save, NULL))
            die("pthread_create");
    run_loop((unsigned)count);
    close(to_workers[1]);
    close(to_saver[1]);
    for (int i = 0; i <= WORKERS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
