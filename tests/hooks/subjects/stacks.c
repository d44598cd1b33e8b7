/* Calls that do not simply return. Usage: stacks SCENE */
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "subject.h"
#include "timetrace.h"

APART static void leaf(void) {
    sink++;
}

static inline void inlined(void) {
    leaf();
}

APART static void tail_caller(void) {
    inlined();
}

APART static void with_variable_frame(unsigned size) {
    volatile char *bytes = __builtin_alloca(size);
    bytes[0] = 1;
    leaf();
}

__attribute__((cold)) APART static unsigned seldom(void) {
    return sink;
}

/* gcc moves the return after `seldom` out of the function. */
APART static unsigned with_cold_part(int is_unusual) {
    if (is_unusual)
        return seldom() * 3;
    return 1;
}

APART static void plain(void) {
    tail_caller();
    with_variable_frame(50000);
    sink = with_cold_part(1) + with_cold_part(0);
}

APART static void recurse(int depth) {
    if (depth > 1)
        recurse(depth - 1);
    sink++;
}

APART static void deep(void) {
    const char *depth = getenv("DEPTH");
    recurse(depth ? (int)strtol(depth, NULL, 10) : 1);
    leaf();
}

static sigjmp_buf landing;

APART static void jumper(void) {
    siglongjmp(landing, 1);
}

APART static void waits_after_jump(void) {
    if (!sigsetjmp(landing, 0))
        jumper();
    TimeTraceClock_busyWait(1000000);
}

APART static void *jump_often(void *unused) {
    for (volatile int i = 0; i < 2000; i++)
        if (!sigsetjmp(landing, 0))
            jumper();
    return unused;
}

APART static void jumps(void) {
    pthread_t thread;
    waits_after_jump();
    pthread_create(&thread, NULL, jump_often, NULL);
    for (int i = 0; i < 20000; i++)
        leaf();
    pthread_join(thread, NULL);
}

static volatile sig_atomic_t signals_seen;

APART static void on_signal(int number) {
    leaf();
    signals_seen++;
    if (number == SIGUSR2)
        jumper();
}

APART static void interrupted(int number) {
    raise(number);
    sink++;
}

APART static void signals(void) {
    static char other_stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal}, NULL);
    interrupted(SIGHUP);
    interrupted(SIGUSR1);
    if (!sigsetjmp(landing, 1))
        interrupted(SIGUSR2);
    leaf();
}

/* Most of these signals arrive inside a hook. */
APART static void storm(void) {
    int calls = 0;
    signal(SIGALRM, on_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; signals_seen < 30 && calls < 300000; calls++)
        tail_caller();
    signal(SIGALRM, SIG_IGN);
    printf("%d %d\n", calls, signals_seen);
}

APART static void descend(int depth) {
    volatile char room[900];
    room[0] = 0;
    TimeTrace_record("at %d", depth + room[0]);
    if (depth)
        descend(depth - 1);
}

/* The handler's events are in a ring of their own, where the next is that of a signal at another depth. */
APART static void deep_storm(void) {
    signal(SIGALRM, on_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int calls = 0; signals_seen < 60 && calls < 30000; calls++)
        descend(10);
    signal(SIGALRM, SIG_IGN);
}

APART static void quit(void) {
    pthread_exit(NULL);
}

APART static void *quitter(void *unused) {
    leaf();
    quit();
    return unused;
}

APART static void thread_exit(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, quitter, NULL);
    pthread_join(thread, NULL);
}

static ucontext_t scheduler, contexts[2];
static int running;

APART static void yield(void) {
    swapcontext(&contexts[running], &scheduler);
}

APART static void task(void) {
    for (int i = 0; i < 3; i++) {
        leaf();
        yield();
    }
}

APART static void resume(int fiber) {
    swapcontext(&scheduler, &contexts[running = fiber]);
}

APART static void fibers(void) {
    static char stacks[2][1 << 16];
    for (int i = 0; i < 2; i++) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        contexts[i].uc_link = &scheduler;
        makecontext(&contexts[i], task, 0);
    }
    for (int i = 0; i < 8; i++)
        resume(i % 2);
}

APART static void forks(void) {
    leaf();
    if (fork() == 0)
        tail_caller();
    else
        wait(NULL);
}

APART static void start_span(void) {
    TimeTrace_begin("wrapped");
}

APART static void stop_span(void) {
    TimeTrace_end();
}

APART static void serve(void) {
    TimeTrace_request(7, "request");
    TimeTrace_scope("scope");
    leaf();
}

APART static void own_spans(void) {
    TimeTrace_begin("outer");
    serve();
    start_span();
    leaf();
    stop_span();
    TimeTrace_end();
}

/* It ends by SIGFPE if recording does any arithmetic that is not exact. */
APART static void trapping(void) {
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    for (int i = 0; i < 300000; i++) {
        TimeTrace_request(i, "request");
        leaf();
    }
    _exit(fetestexcept(FE_ALL_EXCEPT));
}

APART static void thaw(void) {
    TimeTrace_resume();
}

APART static void frozen(void) {
    for (int i = 0; i < 2; i++) {
        TimeTrace_freeze();
        leaf();
        thaw();
    }
    thaw();
}

int main(int argc, char **argv) {
#define SCENE(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(plain),     SCENE(deep),        SCENE(jumps),    SCENE(signals),
                  SCENE(storm),     SCENE(thread_exit), SCENE(fibers),   SCENE(forks),
                  SCENE(own_spans), SCENE(frozen),      SCENE(trapping), SCENE(deep_storm)};
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    return 0;
}
