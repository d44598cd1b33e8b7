/* Records on a made-up machine, whose clocks it moves as its arguments say: `machine events 3 pass 86400 step
 * -60`. Each event holds the wall clock's true reading. It stands in for clock_gettime(), and on x86-64, if
 * TIMETRACE_CLOCK is `cycles`, for rdtsc. */
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <timetrace.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)
#define NO_SANITIZER __attribute__((no_sanitize("address", "thread", "undefined")))

enum { TICKS_PER_NS = 2, READ_NS = 20 };

static int64_t raw_ns = 5000 * SECOND, ticks = 5010 * SECOND * TICKS_PER_NS;
static int64_t wall_ns = 1798552987 * SECOND; /* 2026-12-29 14:03:07 UTC */
static double slew;

NO_SANITIZER static void elapse(int64_t ns) {
    raw_ns += ns;
    ticks += ns * TICKS_PER_NS;
    wall_ns += ns + (int64_t)((double)ns * slew);
}

NO_SANITIZER int clock_gettime(clockid_t clock, struct timespec *now) {
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC_RAW)
        return (int)syscall(SYS_clock_gettime, clock, now);
    elapse(READ_NS);
    int64_t ns = clock == CLOCK_REALTIME ? wall_ns : raw_ns;
    *now = (struct timespec){ns / SECOND, ns % SECOND};
    return 0;
}

static bool traps_counter;

/* A trap while its signal is blocked would be fatal. */
int __real_pthread_sigmask(int how, const sigset_t *set, sigset_t *old);  // NOLINT
int __wrap_pthread_sigmask(int how, const sigset_t *set, sigset_t *old);  // NOLINT
int __wrap_pthread_sigmask(int how, const sigset_t *set, sigset_t *old) { // NOLINT
    if (!set || !traps_counter)
        return __real_pthread_sigmask(how, set, old);
    sigset_t allowed = *set;
    sigdelset(&allowed, SIGSEGV);
    return __real_pthread_sigmask(how, &allowed, old);
}

#ifdef __x86_64__
static void read_counter(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    (void)number;
    (void)info;
    if (memcmp((const void *)registers[REG_RIP], "\x0f\x31", 2) != 0)
        abort();
    elapse(READ_NS);
    registers[REG_RAX] = (uint32_t)ticks;
    registers[REG_RDX] = ticks >> 32;
    registers[REG_RIP] += 2;
}

/* Before the library's first anchor. */
NO_SANITIZER static void trap_counter(int count, char **arguments, char **environment) {
    (void)count;
    (void)arguments;
    for (; *environment; environment++)
        traps_counter |= __builtin_strcmp(*environment, "TIMETRACE_CLOCK=cycles") == 0;
    if (!traps_counter)
        return;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = read_counter, .sa_flags = SA_SIGINFO}, NULL);
    if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV))
        _exit(77);
}

__attribute__((section(".preinit_array"), used)) static void (*const at_start)(int, char **,
                                                                               char **) = trap_counter;
#endif

static int64_t pause_ns = SECOND / 100;

static void events(double count) {
    for (int i = 0; i < (int)count; i++) {
        TimeTrace_record("at %lld", (long long)wall_ns);
        elapse(pause_ns);
    }
}

static void *record_three(void *unused) {
    events(3);
    return unused;
}

/* Returns false if there is no such step. */
static bool take(const char *step, double number) {
    int64_t ns = (int64_t)(number * 1e9);
    pthread_t thread;
    if (!strcmp(step, "events")) {
        events(number);
    } else if (!strcmp(step, "every")) {
        pause_ns = ns;
    } else if (!strcmp(step, "pass")) {
        elapse(ns);
    } else if (!strcmp(step, "slew")) {
        slew = number / 1e6;
    } else if (!strcmp(step, "step") || !strcmp(step, "sleep-stopped")) {
        wall_ns += ns;
    } else if (!strcmp(step, "sleep-counting")) {
        wall_ns += ns;
        ticks += ns * TICKS_PER_NS;
    } else if (!strcmp(step, "sleep-restarted")) {
        wall_ns += ns;
        ticks = SECOND;
    } else if (!strcmp(step, "request")) {
        TimeTrace_request(1, "request at %lld", (long long)wall_ns);
        elapse(ns);
    } else if (!strcmp(step, "thread")) {
        pthread_create(&thread, NULL, record_three, NULL);
        pthread_join(thread, NULL);
    } else if (!strcmp(step, "child")) {
        if (!fork()) {
            events(number);
            exit(0);
        }
        wait(NULL);
        elapse((int64_t)number * pause_ns + SECOND / 10);
    } else {
        return false;
    }
    return true;
}

int main(int count, char **arguments) {
    for (int i = 1; i + 1 < count; i += 2)
        if (!take(arguments[i], strtod(arguments[i + 1], NULL)))
            return 2;
    return 0;
}
