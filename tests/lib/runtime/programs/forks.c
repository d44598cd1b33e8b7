/* Forks at awkward moments. TIMETRACE_LIVE may be set. */
#include "lib/runtime/audit.h"

enum { PARENT, CHILD, GRANDCHILD, WORKER, BEFORE_FORK, IN_PARENT, IN_CHILD };

static unsigned stopping, started_threads;

static void *print_again_and_again(void *unused) {
    FILE *nowhere = fopen("/dev/null", "w");
    while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
        EXPECT_EQUAL(TimeTrace_printTo(nowhere), 0);
        EXPECT_EQUAL(TimeTrace_save("/dev/null"), 0);
    }
    fclose(nowhere);
    return unused;
}

static void *record_once(void *number) {
    ITEM(WORKER, (unsigned)(uintptr_t)number);
    return NULL;
}

static void *start_threads(void *unused) {
    while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
        run_thread(record_once, started_threads++);
        usleep(started_threads); /* bounds the trace on a slow machine */
    }
    return unused;
}

static void record_in_child(unsigned series) {
    record_items(series, 0, 300);
    TimeTrace_record("a site that is new in the %s", "child");
}

static void be_child(void) {
    record_in_child(CHILD);
    pid_t grandchild = fork();
    unsigned series = grandchild ? CHILD : GRANDCHILD;
    if (grandchild)
        EXPECT_EQUAL(wait_for(grandchild), 0);
    else
        record_in_child(GRANDCHILD);
    struct audit audit = audit_self();
    EXPECT_WHOLE(audit, series, 300);
    EXPECT_EQUAL(audit.events, 301);
    EXPECT_EQUAL(audit.gaps + audit.losses, 0);
    EXPECT_EQUAL(audit.pid, getpid());
    _exit(0);
}

/* The first forks race with the making of the pool. */
static void busy(unsigned times) {
    pthread_t threads[] = {start_thread(start_threads, 0), start_thread(print_again_and_again, 0)};
    for (unsigned i = 0; i < times; i++) {
        pid_t child = fork();
        if (!child)
            be_child();
        record_items(PARENT, 10 * i, 10);
        EXPECT_EQUAL(wait_for(child), 0);
    }
    __atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    struct audit audit = audit_self();
    EXPECT_WHOLE(audit, PARENT, 10 * times);
    EXPECT_WHOLE(audit, WORKER, started_threads);
    EXPECT_EQUAL(audit.events, 10 * times + started_threads);
    EXPECT_EQUAL(audit.gaps + audit.losses, 0);
}

/* One child records and exits, and one only exits. Prints the first one's pid. */
static void exiting(unsigned unused) {
    (void)unused;
    record_items(PARENT, 0, 10);
    for (unsigned count = 0; count <= 7; count += 7) {
        pid_t child = fork();
        if (!child) {
            record_items(CHILD, 0, count);
            exit(0);
        }
        EXPECT_EQUAL(wait_for(child), 0);
        if (count)
            printf("%d\n", child);
    }
    record_items(PARENT, 10, 10);
}

static bool handlers_record;

static void before_fork(void) {
    record_items(BEFORE_FORK, 0, handlers_record ? 2 : 0);
}

static void in_parent(void) {
    record_items(IN_PARENT, 0, handlers_record ? 2 : 0);
}

static void in_child(void) {
    record_items(IN_CHILD, 0, handlers_record ? 2 : 0);
}

/* Sooner than the recorder's, so that these run between its handlers and the fork itself. */
__attribute__((constructor(101))) static void register_handlers(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}

static void handlers(unsigned unused) {
    (void)unused;
    handlers_record = true;
    record_items(PARENT, 0, 10);
    pid_t child = fork();
    record_items(CHILD, 0, child ? 0 : 3);
    EXPECT_EQUAL(child ? wait_for(child) : 0, 0);
    struct audit audit = audit_self();
    EXPECT_WHOLE(audit, child ? IN_PARENT : IN_CHILD, 2);
    EXPECT_EQUAL(audit.events, child ? 14 : 5);
}

SCENARIOS(SCENARIO(busy), SCENARIO(exiting), SCENARIO(handlers))
