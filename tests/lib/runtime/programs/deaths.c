/* Processes that die or hang, and readers of their live files. */
#include <sys/prctl.h>
#include <sys/resource.h>

#include "lib/runtime/audit.h"

enum { LOOP, QUIET, HANDLER, BEFORE_DEATH = 1000 };

static char live_path[64];
static unsigned *finished;

static void *record_quietly(void *unused) {
    record_clock();
    record_items(QUIET, 0, 3);
    record_clock();
    return unused;
}

static pid_t start_writer(const char *ring) {
    static const char *volatile formats[] = {"one of %u", "two of %u", "three of %u"};
    finished = finished ? finished : share(sizeof *finished);
    *finished = 0;
    pid_t child = fork();
    EXPECT(child >= 0);
    snprintf(live_path, sizeof live_path, "%d.ttrace", child);
    if (child) {
        while (!__atomic_load_n(finished, __ATOMIC_ACQUIRE)) {
            EXPECT_EQUAL(waitpid(child, NULL, WNOHANG), 0);
            usleep(50);
        }
        return child;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    SET("live", "%p.ttrace");
    SET("ring", ring);
    run_thread(record_quietly, 0);
    for (unsigned i = 0;; i++) {
        ITEM(LOOP, i);
        __atomic_store_n(finished, i + 1, __ATOMIC_RELEASE);
        if (i % 64 == 0)
            record_clock();
        if (i % 1000 == 999)
            TimeTrace_record(formats[i / 1000 % 3], i);
    }
}

static void kills(unsigned times) {
    static const char *const rings[] = {"8K", "16K", "256K"};
    for (unsigned i = 0; i < times; i++) {
        pid_t child = start_writer(rings[i % 3]);
        usleep(random_below(i % 2 ? 100 : 1500));
        kill(child, SIGKILL);
        EXPECT_EQUAL(wait_for(child), -SIGKILL);
        struct audit audit = audit_file(live_path);
        /* It may have died between an event and counting it. */
        unsigned total = *finished + (audit.series[LOOP].last == *finished);
        EXPECT_TAIL(audit, LOOP, total);
        EXPECT(audit.series[LOOP].count >= (total < 180 ? total : 180));
        EXPECT_WHOLE(audit, QUIET, 3);
        EXPECT(audit.clock_checks >= 2 + (audit.series[LOOP].count - 1) / 64);
        EXPECT_EQUAL(audit.pid, child);
        EXPECT(audit.gaps <= 1); /* before the oldest */
        unlink(live_path);
    }
}

/* The writer laps its ring in about the time that it takes to copy it. */
static void snapshots(unsigned times) {
    pid_t child = start_writer("8K");
    unsigned with_items = 0, newest = 0;
    for (unsigned i = 0; i < times || with_items < times / 2; i++) {
        struct audit audit = audit_file(live_path);
        EXPECT_WHOLE(audit, QUIET, 3);
        EXPECT_EQUAL(audit.dropped, 0);
        EXPECT(audit.series[LOOP].last <= __atomic_load_n(finished, __ATOMIC_ACQUIRE));
        with_items += audit.series[LOOP].count > 0;
        newest = audit.series[LOOP].last;
        if (i % 64 == 0)
            usleep(50); /* for a machine with one core */
    }
    while (__atomic_load_n(finished, __ATOMIC_ACQUIRE) <= newest + 1)
        usleep(50);
    kill(child, SIGKILL);
    EXPECT_EQUAL(wait_for(child), -SIGKILL);
}

static void live_a_little(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    record_clock();
    record_items(LOOP, 0, BEFORE_DEATH);
    record_clock();
    TimeTrace_record("last words: %s, %.1f", "goodbye", 2.5);
}

static void fault(void) {
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void dies_of(unsigned signal_number) {
    live_a_little();
    signal(SIGSEGV, SIG_DFL); /* a sanitizer has its own handler */
    if (signal_number == SIGSEGV)
        fault();
    if (signal_number == SIGABRT)
        abort();
    raise((int)signal_number);
    _exit(3);
}

static void hangs(unsigned unused) {
    (void)unused;
    live_a_little();
    puts("hung");
    fflush(stdout);
    (void)getchar();
    record_items(LOOP, BEFORE_DEATH, 5);
}

static void save_and_exit(int number) {
    (void)number;
    ITEM(HANDLER, 0);
    _exit(TimeTrace_save("crash.ttrace") == 0 && TimeTrace_save("no/folder") == -ENOENT ? 4 : 5); // NOLINT
}

/* The stack has a guard below it, and `room` beside what the kernel needs for the signal. */
static void saves_in_handler(unsigned room) {
    const size_t guard = 1 << 16;
#ifdef _SC_MINSIGSTKSZ
    size_t size = room + (size_t)sysconf(_SC_MINSIGSTKSZ);
#else
    size_t size = room + MINSIGSTKSZ;
#endif
    char *stack = mmap(NULL, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT_EQUAL(mprotect(stack, guard, PROT_NONE), 0);
    EXPECT_EQUAL(sigaltstack(&(stack_t){.ss_sp = stack + guard, .ss_size = size}, NULL), 0);
    handle(SIGSEGV, save_and_exit, SA_ONSTACK);
    live_a_little();
    /* The crash is inside a record. */
    TimeTrace_record("%s", (const char *)stack);
}

SCENARIOS(SCENARIO(kills), SCENARIO(snapshots), SCENARIO(dies_of), SCENARIO(hangs),
          SCENARIO(saves_in_handler))
