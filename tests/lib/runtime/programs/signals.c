/* Recording from signal handlers that come at any moment. */
#include <setjmp.h>
#include <sys/time.h>

#include "lib/runtime/audit.h"

enum { LOOP, HANDLER, ROUND = 1000000, DEEPEST = 6 };

/* Each handler asks for the next signal as it ends, so that a slow machine still gets on with its loop. */
static void arm(long microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static volatile sig_atomic_t is_running;
static volatile unsigned handled, inside_record;

static bool is_inside_record(void) {
    return TimeTraceDetail_thread_v1.gate == TIMETRACE_BUSY_;
}

static void record_one(int number) {
    (void)number;
    if (!is_running)
        return;
    inside_record += is_inside_record();
    ITEM(HANDLER, handled);
    handled++;
    arm(30);
}

/* A million at a time, so that the test needs little memory. */
static void timer(unsigned millions) {
    unsigned long total = 0;
    SET("ring", "24M");
    handle(SIGALRM, record_one, 0);
    for (unsigned round = 0; round < millions; round++) {
        handled = 0;
        is_running = true;
        arm(1);
        errno = EDOM;
        record_items(LOOP, 0, ROUND);
        EXPECT_EQUAL(errno, EDOM);
        is_running = false;
        struct audit audit = audit_self();
        EXPECT_WHOLE(audit, LOOP, ROUND);
        EXPECT_WHOLE(audit, HANDLER, handled);
        EXPECT_EQUAL(audit.events, ROUND + handled);
        EXPECT_EQUAL(audit.losses, 0);
        EXPECT(audit.gaps <= (round > 0)); /* the reset */
        total += handled;
        TimeTrace_reset();
    }
    printf("%lu %u\n", total, inside_record);
}

static volatile unsigned depth, deepest, next_item[DEEPEST + 1];
static volatile sig_atomic_t is_over[DEEPEST + 1];

/* Records until the next level has come and gone, so that each level is nearly always inside a record. */
static void record_level(unsigned level) {
    for (unsigned i = 0; i < 100000 && !is_over[level]; i++) {
        ITEM(level, next_item[level]);
        next_item[level]++;
    }
}

static void nest(int number) {
    (void)number;
    unsigned level = depth + 1;
    depth = level;
    deepest = level > deepest ? level : deepest;
    inside_record += level == DEEPEST && is_inside_record();
    is_over[level] = level == DEEPEST;
    ITEM(level, next_item[level]);
    next_item[level]++;
    if (level < DEEPEST)
        arm(1 + random_below(20));
    record_level(level);
    while (!is_over[level])
        continue;
    depth = level - 1;
    is_over[level - 1] = true;
}

static void nested(unsigned times) {
    SET("ring", "64M");
    handle(SIGALRM, nest, SA_NODEFER);
    for (unsigned i = 0; i < times; i++) {
        is_over[0] = false;
        arm(10);
        record_level(0);
        while (!is_over[0])
            continue;
    }
    struct audit audit = audit_self();
    for (unsigned level = 0; level <= DEEPEST; level++)
        EXPECT_WHOLE(audit, level, next_item[level]);
    EXPECT_EQUAL(deepest, DEEPEST);
    EXPECT_EQUAL(audit.gaps + audit.losses, 0);
    printf("%u %u\n", times, inside_record);
}

static sigjmp_buf again;

static void jump(int number) {
    (void)number;
    inside_record += is_inside_record();
    ITEM(HANDLER, handled);
    handled++;
    siglongjmp(again, 1); // NOLINT(bugprone-signal-handler)
}

/* An item that was jumped out of may or may not be there, so the trace is asked which comes next. */
static void jumps(unsigned times) {
    SET("ring", "64M");
    handle(SIGALRM, jump, 0);
    for (volatile unsigned i = 0; i < times; i++) {
        next_item[LOOP] = 0;
        handled = 0;
        TimeTrace_reset();
        if (!sigsetjmp(again, 1)) {
            arm(1 + random_below(100));
            record_level(LOOP);
            for (;;)
                pause();
        }
        record_items(2, 0, 2 * ITEMS_PER_BLOCK);
        struct audit audit = audit_self();
        unsigned count = audit.series[LOOP].count;
        EXPECT(count - next_item[LOOP] <= 1);
        EXPECT_WHOLE(audit, LOOP, count);
        EXPECT_WHOLE(audit, HANDLER, 1);
        EXPECT_WHOLE(audit, 2, 2 * ITEMS_PER_BLOCK);
        EXPECT_EQUAL(audit.losses, 0);
    }
    printf("%u %u\n", times, inside_record);
}

static unsigned stop_switching;

static void *switch_on_and_off(void *unused) {
    while (!__atomic_load_n(&stop_switching, __ATOMIC_RELAXED)) {
        TimeTrace_freeze();
        if (random_below(16) == 0)
            TimeTrace_reset();
        TimeTrace_resume();
        usleep(20);
    }
    return unused;
}

/* Whatever a freeze or a reset from another thread takes out must leave a gap, which the audit checks. */
static void switching(unsigned rounds) {
    pthread_t thread = start_thread(switch_on_and_off, 0);
    for (unsigned i = 0; i < rounds; i++) {
        record_items(LOOP, i * 20000, 20000);
        EXPECT_EQUAL(audit_self().dropped, 0);
    }
    __atomic_store_n(&stop_switching, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    TimeTrace_reset();
    record_items(HANDLER, 0, 1000);
    struct audit audit = audit_self();
    EXPECT_WHOLE(audit, HANDLER, 1000);
    EXPECT_EQUAL(audit.events, 1000);
}

SCENARIOS(SCENARIO(timer), SCENARIO(nested), SCENARIO(jumps), SCENARIO(switching))
