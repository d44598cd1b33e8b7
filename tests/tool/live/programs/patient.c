/* A process to look into. It takes one order a line, and answers each with the pid of whoever takes the next.
 */
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "lib/runtime/scenario.h"

static unsigned items_so_far;

static void items(const char *count) {
    record_items(0, items_so_far, (unsigned)strtoul(count, NULL, 10));
    items_so_far += (unsigned)strtoul(count, NULL, 10);
}

static void mark(const char *text) {
    TimeTrace_record("mark %s", text);
}

/* Items that stay on, among sites of each kind that a test switches. */
static void *write_for_ever(void *series) {
    for (unsigned number = 0;; number++) {
        TimeTrace_beginRequest((uintptr_t)series << 32 | number, "noise: request");
        TimeTrace_begin("noise: span");
        {
            TimeTrace_scope("noise: scope");
            if (number % 4 == 0)
                ITEM((unsigned)(uintptr_t)series, number / 4);
            TimeTrace_record("noise: %s", "point");
        }
        TimeTrace_end();
        TimeTrace_endRequest((uintptr_t)series << 32 | number);
        if (number % 512 == 0)
            usleep(100);
    }
    return NULL;
}

static void interrupt(int number) {
    TimeTrace_begin("noise: handler's span");
    TimeTrace_record("noise: signal %d", number);
    TimeTrace_end();
}

static void writers(const char *unused) {
    (void)unused;
    sigset_t alarm;
    handle(SIGALRM, interrupt, 0);
    start_thread(write_for_ever, 1);
    start_thread(write_for_ever, 2);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
}

/* The child takes the orders from here on. */
static void hand_over(pid_t child) {
    EXPECT(child >= 0);
    if (child)
        _exit(wait_for(child));
}

static void do_fork(const char *how) {
    hand_over(strcmp(how, "bare") == 0 ? (pid_t)syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L) : fork());
}

static void load(const char *path) {
    void (*record)(unsigned series, unsigned first, unsigned count), *plugin = NULL;
#ifndef NO_PLUGINS
    plugin = dlopen(path, RTLD_NOW);
#endif
    EXPECT(path && plugin);
    *(void **)&record = dlsym(plugin, "plugin_record");
    record(3, 0, 5);
}

static void dump_core(const char *unused) {
    struct rlimit limit;
    (void)unused;
    EXPECT_EQUAL(getrlimit(RLIMIT_CORE, &limit), 0);
    limit.rlim_cur = limit.rlim_max;
    EXPECT_EQUAL(setrlimit(RLIMIT_CORE, &limit), 0);
    abort();
}

static void hide(const char *unused) {
    (void)unused;
    EXPECT_EQUAL(prctl(PR_SET_DUMPABLE, 0), 0);
}

static void run_program(const char *name) {
    execlp(name, name, NULL);
}

static void *take_orders(void *unused);

static void leave_main(const char *unused) {
    (void)unused;
    start_thread(take_orders, 0);
    pthread_exit(NULL);
}

static const struct {
    const char *name;
    void (*run)(const char *argument);
} orders[] = {{"items", items},  {"mark", mark},        {"writers", writers},
              {"fork", do_fork}, {"load", load},        {"dump", dump_core},
              {"hide", hide},    {"exec", run_program}, {"leave_main", leave_main}};

static void *take_orders(void *unused) {
    (void)unused;
    for (char line[4096];;) {
        /* For kernel.yama.ptrace_scope=1, under which the command, a sibling, could not read it. */
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        dprintf(STDOUT_FILENO, "%d\n", (int)getpid());
        if (!fgets(line, sizeof line, stdin))
            _exit(0);
        line[strcspn(line, "\n")] = '\0';
        char *argument = line + strcspn(line, " ");
        if (*argument)
            *argument++ = '\0';
        size_t i = 0;
        while (strcmp(line, orders[i].name) != 0)
            EXPECT(++i < sizeof orders / sizeof *orders);
        orders[i].run(argument);
    }
}

int main(void) {
    take_orders(NULL);
}
