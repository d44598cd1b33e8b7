/* Waits in the way that its argument names. Built as it is, it holds no timetrace; with -DWITH_EVENTS it has
 * trace points too. Where order matters, a thread goes on only once the kernel says that the other sleeps. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef WITH_EVENTS
#define TIMETRACE_NO_LIBRARY
#endif
#include "timetrace.h"

/* It keeps its frame: it is not inlined, and what it calls is no tail call. */
#define FRAME(name, ...)                               \
    __attribute__((noinline)) static void name(void) { \
        __VA_ARGS__;                                   \
        __asm__ volatile("" ::: "memory");             \
    }

static pthread_mutex_t db_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static sem_t tickets;
static pthread_t main_thread;
static int stage, ends[2];

static void reach(int number) {
    __atomic_store_n(&stage, number, __ATOMIC_SEQ_CST);
}

static void await(int number) {
    while (__atomic_load_n(&stage, __ATOMIC_SEQ_CST) < number)
        sched_yield();
}

/* The hooks do not see stdio's calls. */
static bool is_main_asleep(void) {
    char state = 0;
    FILE *file = fopen("/proc/self/stat", "r");
    bool is_read = fscanf(file, "%*d %*s %c", &state) == 1;
    fclose(file);
    return is_read && state == 'S';
}

static void await_main_asleep(int number) {
    await(number);
    for (int seen = 0; seen < 50; sched_yield())
        seen = is_main_asleep() ? seen + 1 : 0;
}

static void *run_helper(void *work) {
    pthread_setname_np(pthread_self(), "helper");
    (*(void (**)(void))work)();
    return NULL;
}

/* The helper reaches stage 1 when it is ready, and the main thread stage 2 just before it waits. */
static void beside(void (*work)(void), void (*wait)(void)) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_helper, &work);
    await(1);
    TimeTrace_record("before");
    reach(2);
    wait();
    TimeTrace_record("after");
    reach(3);
    pthread_join(thread, NULL);
}

FRAME(let_main_sleep, reach(1), await_main_asleep(2))
FRAME(lock_wrapper, pthread_mutex_lock(&db_mutex))
FRAME(get, lock_wrapper(), pthread_mutex_unlock(&db_mutex))
FRAME(hold, pthread_mutex_lock(&db_mutex), let_main_sleep(), pthread_mutex_unlock(&db_mutex))
FRAME(mutex, beside(hold, get))

FRAME(hold_table, pthread_rwlock_rdlock(&table_lock), let_main_sleep(), pthread_rwlock_unlock(&table_lock))
FRAME(change_table, pthread_rwlock_wrlock(&table_lock))
FRAME(rwlock, beside(hold_table, change_table))

static void *read_briefly(void *unused) {
    pthread_setname_np(pthread_self(), "brief");
    for (int i = 0; i < 100; i++) {
        pthread_rwlock_rdlock(&table_lock);
        pthread_rwlock_unlock(&table_lock);
        usleep(500);
    }
    return unused;
}

static void read_beside_another(void) {
    pthread_t other;
    pthread_rwlock_rdlock(&table_lock);
    let_main_sleep();
    pthread_create(&other, NULL, read_briefly, NULL);
    pthread_join(other, NULL);
    pthread_rwlock_unlock(&table_lock);
}

FRAME(two_readers, beside(read_beside_another, change_table))

FRAME(offer_work, let_main_sleep(), pthread_cond_signal(&has_work))
FRAME(take_work, pthread_mutex_lock(&db_mutex), pthread_cond_wait(&has_work, &db_mutex))
FRAME(condition, beside(offer_work, take_work))

FRAME(give_ticket, let_main_sleep(), sem_post(&tickets))
FRAME(take_ticket, sem_wait(&tickets))
FRAME(semaphore, sem_init(&tickets, 0, 0), beside(give_ticket, take_ticket))

FRAME(outlast_main, reach(1), await_main_asleep(3))
FRAME(nap, usleep(1000)) // NOLINT(bugprone-signal-handler): a wait inside a handler is tested too
FRAME(sleep_and_join, beside(outlast_main, nap))

FRAME(send_reply, let_main_sleep(), (void)!write(ends[1], "x", 1))
FRAME(read_reply, char byte; (void)!read(ends[0], &byte, 1))
FRAME(pipe_read, (void)!pipe(ends), beside(send_reply, read_reply))

static void socket_read(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, 1) ||
        getsockname(listener, (struct sockaddr *)&address, &size) ||
        connect(ends[0], (struct sockaddr *)&address, size))
        exit(1);
    ends[1] = accept(listener, NULL, NULL);
    printf("%d\n", ntohs(address.sin_port));
    beside(send_reply, read_reply);
}

static void quick_calls(void) {
    ends[0] = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < 10000; i++) {
        read_reply();
        get();
    }
    nap();
}

FRAME(kill_once_stuck, await_main_asleep(2), raise(SIGKILL))
FRAME(hold_and_kill, pthread_mutex_lock(&db_mutex), reach(1), kill_once_stuck())
FRAME(stuck, beside(hold_and_kill, get))

static void on_signal(int number) {
    (void)number;
    nap();
}

FRAME(interrupt_main, let_main_sleep(), pthread_kill(main_thread, SIGUSR1), await_main_asleep(2),
      (void)!write(ends[1], "x", 1))

static void in_handler(void) {
    main_thread = pthread_self();
    signal(SIGUSR1, on_signal);
    (void)!pipe(ends);
    beside(interrupt_main, read_reply);
}

static void nap_in_fault(int number) {
    nap();
    _exit(number == SIGSYS ? 0 : 1);
}

/* The hooks ask a socket for its peer while they record a wait, and the filter turns that into a signal. */
static void inside_hooks(void) {
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getpeername, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    signal(SIGSYS, nap_in_fault);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof steps / sizeof *steps, steps}))
        exit(77);
    pipe_read();
}

FRAME(nap_in_child, nap())

static void family(void) {
    nap();
    if (fork() == 0) {
        nap_in_child();
        _exit(0);
    }
    wait(NULL);
}

/* Its descriptor 2 could be a client's connection. */
static void confined(void) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    dup2(STDOUT_FILENO, STDERR_FILENO);
    nap();
}

static void call_plugin(const char *path) {
    void (*sleep_in_plugin)(void);
    void *library = dlopen(path, RTLD_NOW), *address = dlsym(library, "sleep_in_plugin");
    memcpy(&sleep_in_plugin, &address, sizeof address);
    sleep_in_plugin();
    dlclose(library);
}

static void in_plugins(void) {
    static volatile int count = 2; /* so that both are called from one place */
    for (int i = 0; i < count; i++)
        call_plugin(i ? "./bravo.so" : "./alpha.so");
}

FRAME(await_backend, poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 100))

/* One turn, or one request, in all is slow: the one with the number `slow`. */
static void serve(int turns, int slow) {
    int loop = epoll_create1(0), ready = eventfd(1, 0);
    struct epoll_event event = {.events = EPOLLIN};
    (void)!pipe(ends);
    epoll_ctl(loop, EPOLL_CTL_ADD, ready, &event);
    for (int i = 0; i <= turns; i++) {
        epoll_wait(loop, &event, 1, -1);
        TimeTrace_request(i, "serve");
        if (i == slow)
            await_backend();
    }
}

FRAME(short_loop, serve(200, 100))
FRAME(long_loop, serve(30000, 2000))

FRAME(await_clients, struct pollfd clients[512] = {{.fd = -1}, {.fd = -1}}; poll(clients, 2, 0))
FRAME(handle_client, await_backend())

static void loop_with_large_frame(void) {
    (void)!pipe(ends);
    for (int i = 0; i <= 200; i++) {
        await_clients();
        if (i == 100)
            handle_client();
    }
}

/* A ring's worth of events makes each save slow. */
static void own_calls(void) {
    for (int i = 0; i < 50000; i++)
        TimeTrace_record("filler");
    for (int i = 0; i < 10; i++)
        (void)TimeTrace_save("own.ttrace");
    nap();
}

int main(int count, char **words) {
#define SCENE(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(mutex),       SCENE(rwlock),         SCENE(condition),
                  SCENE(semaphore),   SCENE(sleep_and_join), SCENE(pipe_read),
                  SCENE(socket_read), SCENE(quick_calls),    SCENE(stuck),
                  SCENE(in_handler),  SCENE(family),         SCENE(in_plugins),
                  SCENE(two_readers), SCENE(confined),       SCENE(loop_with_large_frame),
                  SCENE(short_loop),  SCENE(long_loop),      SCENE(own_calls),
                  SCENE(inside_hooks)};
    for (size_t i = 0; count == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(words[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
