/* Every way to make or replace a process. Each scenario's events say which process ran them. */
#include <sched.h>
#include <sys/syscall.h>

#include "lib/runtime/audit.h"
#include "record/heritage.h"
#include "runtime/process.h"

enum { PARENT, CHILD, GRANDCHILD, WORKERS, ITEMS = 1000 };

static void run_again(const char *scenario) {
    execl("/proc/self/exe", "family", scenario, "0", (char *)NULL);
    EXPECT(!"exec failed");
}

static void says_child(unsigned unused) {
    (void)unused;
    TimeTrace_record("child");
}

static void idles(unsigned unused) {
    (void)unused;
}

static void execs(unsigned unused) {
    (void)unused;
    TimeTrace_record("parent");
    run_again("says_child");
}

/* The daemon keeps stdout, so whoever reads that waits for its end. */
static void becomes_daemon(unsigned unused) {
    (void)unused;
    TimeTrace_record("parent");
    EXPECT_EQUAL(daemon(0, 1), 0);
    TimeTrace_record("child");
}

static void starts_program(unsigned records_too) {
    if (records_too)
        TimeTrace_record("parent");
    pid_t child = fork();
    if (!child)
        run_again("says_child");
    EXPECT_EQUAL(wait_for(child), 0);
}

static void saves_to_output(unsigned unused) {
    (void)unused;
    TimeTrace_record("parent");
    EXPECT_EQUAL(TimeTrace_save("t.ttrace"), 0);
}

static void changes_output(unsigned exits) {
    TimeTrace_record("parent");
    SET("output", "first.ttrace");
    SET("output", "second.ttrace");
    if (!exits)
        _exit(0);
}

static void *record_series(void *series) {
    record_items((unsigned)(uintptr_t)series, 0, ITEMS);
    return NULL;
}

static void expect_main_thread(unsigned series, unsigned number, const struct tt_event *event) {
    (void)number;
    EXPECT_EQUAL(event->thread->tid == (uint32_t)getpid(), series < WORKERS);
}

static void vforks_first(unsigned unused) {
    (void)unused;
    pid_t child = vfork(); // NOLINT: it is what is tested
    if (!child) {
        ITEM(CHILD, 0); // NOLINT
        _exit(0);
    }
    EXPECT_EQUAL(wait_for(child), 0);
    for (unsigned i = 0; i < 3; i++)
        run_thread(record_series, WORKERS + i);
    record_items(PARENT, 0, ITEMS);
    struct audit audit = {.visit = expect_main_thread};
    audit_trace(&audit, tt_dump_snapshot());
    EXPECT_EQUAL(audit.pid, getpid());
    EXPECT_EQUAL(audit.threads, 4);
    EXPECT_EQUAL(audit.events, 4 * ITEMS + 1);
}

static pid_t fork_without_handlers(void) {
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
    return _Fork();
#else
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L);
#endif
}

enum bare_fork { AFTER_EVENTS, BEFORE_EVENTS, NEW_THREAD_FIRST };

static void forks_bare(unsigned how) {
    unsigned before = how == BEFORE_EVENTS ? 0 : 10;
    record_items(PARENT, 0, before);
    pid_t child = fork_without_handlers();
    if (!child) {
        if (how == NEW_THREAD_FIRST)
            run_thread(record_series, WORKERS);
        record_items(CHILD, 0, ITEMS);
        struct audit audit = {.visit = expect_main_thread};
        audit_trace(&audit, tt_dump_snapshot());
        EXPECT_EQUAL(audit.pid, getpid());
        EXPECT_WHOLE(audit, CHILD, ITEMS);
        EXPECT_EQUAL(audit.series[PARENT].count, 0);
        exit(0);
    }
    EXPECT_EQUAL(wait_for(child), 0);
    printf("%d\n", child);
    record_items(PARENT, before, ITEMS - before);
    struct audit audit = audit_self();
    EXPECT_WHOLE(audit, PARENT, ITEMS);
    EXPECT_EQUAL(audit.events, ITEMS);
}

enum { SITES = 3000 };
static char formats[SITES][16];

static void hit_site(unsigned number) {
    if (!formats[number][0])
        snprintf(formats[number], sizeof formats[number], "site %u", number);
    const char *format = formats[number];
    TimeTrace_record(format);
}

static void hit_all_sites(void) {
    for (unsigned i = 0; i < SITES; i++)
        hit_site(i);
}

static void forks_often(unsigned children) {
    hit_all_sites();
    for (unsigned i = 0; i < children; i++) {
        pid_t child = fork();
        if (!child) {
            hit_site(i);
            _exit(0);
        }
        EXPECT_EQUAL(wait_for(child), 0);
    }
}

/* An idle child's child hits one site until it is back on the quick path, and only then the others. */
static void inherits_sites(unsigned unused) {
    enum { BUSY = 20 * SITES };
    (void)unused;
    SET("ring", "4M");
    hit_all_sites();
    ITEM(PARENT, 0);
    for (int generation = 0; generation < 2; generation++) {
        pid_t child = fork();
        if (child) {
            EXPECT_EQUAL(wait_for(child), 0);
            return;
        }
    }
    record_items(GRANDCHILD, 0, BUSY);
    EXPECT(!tt_heritage_is_pending(tt_process_pool()));
    hit_all_sites();
    struct audit audit = audit_self();
    EXPECT_WHOLE(audit, GRANDCHILD, BUSY);
    EXPECT_EQUAL(audit.events, BUSY + SITES);
}

/* The child is in a time namespace that is 1,000 s ahead, and may run a new program there. */
static void crosses_time_namespace(unsigned child_execs) {
    TimeTrace_record("before");
    EXPECT_EQUAL(unshare(0x80 /* CLONE_NEWTIME */), 0);
    int offsets = open("/proc/self/timens_offsets", O_WRONLY);
    EXPECT(dprintf(offsets, "monotonic 1000 0\n") > 0);
    pid_t child = fork();
    if (!child && child_execs)
        run_again("says_child");
    if (!child) {
        usleep(2000);
        says_child(0);
        exit(0);
    }
    EXPECT_EQUAL(wait_for(child), 0);
    TimeTrace_record("after");
}

SCENARIOS(SCENARIO(says_child), SCENARIO(idles), SCENARIO(execs), SCENARIO(becomes_daemon),
          SCENARIO(starts_program), SCENARIO(saves_to_output), SCENARIO(changes_output),
          SCENARIO(vforks_first), SCENARIO(forks_bare), SCENARIO(forks_often), SCENARIO(inherits_sites),
          SCENARIO(crosses_time_namespace))
