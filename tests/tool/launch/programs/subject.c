/* Does the steps that its arguments name, in order: `subject record 100 fork 3 raise 9`. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <timetrace.h>
#include <unistd.h>

static char **rest;
static __thread long serial;

static void nap(long microseconds) {
    nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000}, NULL);
}

static long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void record(long count) {
    while (count--)
        TimeTrace_record("event %ld", serial++);
}

static void *record_in_thread(void *count) {
    record(*(long *)count);
    return NULL;
}

static void in_threads(long count, void *(*work)(void *), long amount) {
    pthread_t threads[64];
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, &amount);
    while (count--)
        pthread_join(threads[count], NULL);
}

static void threads(long count) {
    in_threads(count, record_in_thread, 5000);
}

static void forks(long count) {
    while (count--) {
        if (fork() == 0) {
            TimeTrace_record("child %ld", count);
            _exit(0);
        }
        int status;
        if (wait(&status) < 0 || status)
            exit(94);
    }
}

static void detach(long keeps_output) {
    if (fork() || setsid() < 0 || fork())
        _exit(0);
    for (int fd = 0; fd <= 2 && !keeps_output; fd++)
        dup2(open("/dev/null", O_RDWR), fd);
}

static void exec_rest(long unused) {
    (void)unused;
    execvp(rest[0], rest);
    exit(99);
}

static void raise_signal(long number) {
    signal((int)number, SIG_DFL);
    raise((int)number);
}

static void exit_with(long status) {
    _exit((int)status);
}

static void say(long number) {
    printf("%ld %d\n", number, (int)getpid());
    fflush(stdout);
}

/* It waits in short polls, since ThreadSanitizer may put off a signal's handler until the call returns. */
static void await_line(long unused) {
    char byte;
    (void)unused;
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 20) <= 0 ||
           (read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n'))
        continue;
}

static void sleep_ms(long milliseconds) {
    long long start = now_ns();
    TimeTrace_record("before sleep");
    nap(milliseconds * 1000);
    TimeTrace_record("after sleep");
    printf("%lld\n", now_ns() - start);
    fflush(stdout);
}

static void *spin(void *milliseconds) {
    struct timespec used;
    TimeTrace_record("before spin");
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < *(long *)milliseconds);
    TimeTrace_record("after spin");
    return NULL;
}

static void compete(long milliseconds) {
    in_threads(2, spin, milliseconds);
}

static int pipes[2][2];

static void *bounce(void *count) {
    static int next_side;
    int side = __atomic_fetch_add(&next_side, 1, __ATOMIC_RELAXED) % 2;
    char byte = 0;
    TimeTrace_record("first bounce");
    for (long i = 0; i < *(long *)count; i++)
        if ((side && write(pipes[0][1], &byte, 1) != 1) || read(pipes[side][0], &byte, 1) != 1 ||
            (!side && write(pipes[1][1], &byte, 1) != 1))
            exit(98);
    TimeTrace_record("last bounce");
    return NULL;
}

static void ping_pong(long count) {
    if (pipe(pipes[0]) || pipe(pipes[1]))
        exit(98);
    in_threads(2, bounce, count);
}

static void on_signal(int number) {
    TimeTrace_record("signal %d", number);
    (void)!write(STDOUT_FILENO, "caught\n", 7);
}

static void catch_signal(long number) {
    sigaction((int)number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

static void become_user(long id) {
    if (setgid((gid_t)id) || setuid((uid_t)id))
        exit(97);
}

/* Forbids perf_event_open to this process and its children, as a container does. */
static void sandbox(long unused) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    (void)unused;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) ||
        prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}))
        fputs("no seccomp\n", stderr);
}

/* Waits until timetrace has let go of all but so many live files. */
static void await_files(long most) {
    const char *path = getenv("TIMETRACE_LIVE");
    for (long count = most + 1; count > most; nap(1000)) {
        DIR *folder = path ? opendir(path) : NULL;
        if (!folder)
            exit(96);
        for (count = -2; readdir(folder);)
            count++;
        closedir(folder);
    }
}

static const struct {
    const char *name;
    void (*run)(long number);
} steps[] = {
    {"record", record},    {"threads", threads},    {"fork", forks},       {"detach", detach},
    {"exec", exec_rest},   {"raise", raise_signal}, {"exit", exit_with},   {"say", say},
    {"read", await_line},  {"sleep", sleep_ms},     {"nap", nap},          {"compete", compete},
    {"bounce", ping_pong}, {"catch", catch_signal}, {"user", become_user}, {"files", await_files},
    {"sandbox", sandbox},
};

int main(int argc, char **argv) {
    const size_t count = sizeof steps / sizeof *steps;
    for (int i = 1; i + 1 < argc; i += 2) {
        size_t step = 0;
        while (step < count && strcmp(steps[step].name, argv[i]) != 0)
            step++;
        if (step == count)
            return 95;
        rest = argv + i + 2;
        steps[step].run(strtol(argv[i + 1], NULL, 10));
    }
    return 0;
}
